// Package extractcmd is the binsize-extract command: its flags, and what it shows.
package extractcmd

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/extraction"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/writer"
)

var command = cli.Command{
	Name: "binsize-extract", Args: "BINARY... [flags]",
	About: `Turn binaries and their debug info into a size profile: a folder of Parquet
tables that says, for every byte, which function, inlined call and source line it
comes from. It reads ELF, PE, Mach-O and WebAssembly files and static archives.`,
	Examples: []cli.Example{
		{What: "Write app.binsize", Line: "binsize-extract target/release/app"},
		{What: "A stripped binary, with its debug info elsewhere", Line: "binsize-extract app --debug-file app.debug"},
		{What: "Several binaries in one profile", Line: "binsize-extract app libcore.so -o release.binsize --label version=1.4"},
		{What: "Keep it among earlier releases", Line: "binsize-extract app --archive sizes --product app --release 1.4"},
	},
}

// settings is what the flags say.
type settings struct {
	extraction extraction.Flags
	output     string
	labels     []string
	quiet      bool
	archive    archiving
}

func (s *settings) addFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&s.output, "output", "o", "", "write the profile to `FOLDER` (default: the first binary's name plus .binsize)")
	s.extraction.Add(flags)
	flags.StringArrayVar(&s.labels, "label", nil, "store `KEY=VALUE` in the profile (repeatable)")
	flags.BoolVar(&s.extraction.LinkageNames, "linkage-names", false, "also keep the mangled names of symbols")
	s.archive.addFlags(flags)
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "print only warnings and errors")
	cli.JobsFlag(flags)
}

// Run is the whole command.
func Run(args []string, _ io.Reader, stdout, stderr io.Writer) error {
	var s settings
	flags := command.Flags()
	s.addFlags(flags)
	if err := command.Parse(flags, args, stdout); err != nil {
		return err
	}
	binaries := flags.Args()
	if len(binaries) == 0 {
		return cli.Usagef("name a binary to profile (see binsize-extract --help)")
	}
	if s.output == "-" {
		return cli.Usagef("a profile is a folder, so it cannot go to standard output")
	}
	labels, err := parseLabels(s.labels)
	if err != nil {
		return err
	}
	if err := s.archive.check(flags); err != nil {
		return err
	}
	if s.output == "" && s.archive.dir == "" {
		s.output = filepath.Base(binaries[0]) + ".binsize"
	}

	status := cli.NewStatus(stderr, !s.quiet)
	defer status.Clear()
	p, err := s.archive.stored(binaries)
	if p == nil && err == nil {
		p, err = s.extraction.Run(context.Background(), status, binaries...)
	}
	if err != nil {
		return err
	}
	p.Labels = mergeLabels(p.Labels, labels)
	status.Progress("Writing the profile", 0, 0)
	path, err := s.write(p)
	if err != nil {
		return err
	}
	if status.Clear(); s.quiet {
		return nil
	}
	if err := report(stdout, stderr, p, path); err != nil || s.archive.dir == "" {
		return err
	}
	cli.Notef(stderr, "  binsize-query history %s", escape.Shell(s.archive.dir))
	return nil
}

// write stores p in the output, the archive or both, and returns the last place.
func (s *settings) write(p *format.Profile) (string, error) {
	if s.output != "" {
		if err := writer.Write(s.output, p); err != nil || s.archive.dir == "" {
			return s.output, err
		}
	}
	release, err := archive.Add(s.archive.dir, s.archive.product, s.archive.release, s.archive.force, p)
	return release.Dir, err
}

// parseLabels parses the arguments of --label.
func parseLabels(args []string) ([]format.Label, error) {
	var labels []format.Label
	for _, arg := range args {
		key, value, ok := strings.Cut(strings.ToValidUTF8(arg, "\uFFFD"), "=")
		if !ok || key == "" {
			return nil, cli.Usagef("--label %s: it must be KEY=VALUE", arg)
		}
		labels = append(labels, format.Label{Key: key, Value: value})
	}
	return labels, nil
}

// mergeLabels returns all the labels, ordered by key. Of two with the same key, it keeps the later.
func mergeLabels(stored, added []format.Label) []format.Label {
	labels := slices.Concat(stored, added)
	slices.Reverse(labels)
	slices.SortStableFunc(labels, func(a, b format.Label) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(labels, func(a, b format.Label) bool { return a.Key == b.Key })
}
