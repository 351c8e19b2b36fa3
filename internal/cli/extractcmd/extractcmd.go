// Package extractcmd is the binsize-extract command.
package extractcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/detail"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/extraction"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/reader"
	"github.com/binsize/binsize/writer"
)

var command = cli.Command{
	Name: "binsize-extract", Args: "BINARY... [flags]",
	About: `Turn binaries and their debug info into a size profile: a folder of Parquet
tables that says, for every byte, which function, inlined call and source line it
comes from. It reads ELF, PE, Mach-O and WebAssembly files and static libraries,
and packages of them: zip files such as APKs and wheels, tar files, .deb files
and folders.`,
	Examples: []cli.Example{
		{What: "Write app.binsize", Line: "binsize-extract target/release/app"},
		{What: "A stripped binary, with its debug info elsewhere", Line: "binsize-extract app --debug-file app.debug"},
		{What: "Several binaries in one profile", Line: "binsize-extract app libcore.so -o release.binsize --label version=1.4"},
		{What: "An app with all its files, unpacked and as a download", Line: "binsize-extract app-release.apk"},
		{What: "A smaller copy of a profile", Line: "binsize-extract app.binsize --detail symbols -o nightly.binsize"},
		{What: "Keep it among earlier releases", Line: "binsize-extract app --archive sizes --product app --release 1.4"},
	},
	MaxArgs: cli.AnyNumber,
	Setup:   setup,
}

// settings holds the values of the flags.
type settings struct {
	extraction    extraction.Flags
	output        string
	labels        []string
	quiet         bool
	detail        string
	detailIsGiven bool
	archive       archiving
}

func (s *settings) addFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&s.output, "output", "o", "", "write the profile to `FOLDER` (default: the first binary's name plus .binsize)")
	s.extraction.Add(flags)
	flags.StringArrayVar(&s.labels, "label", nil, "store `KEY=VALUE` in the profile (repeatable)")
	flags.BoolVar(&s.extraction.LinkageNames, "linkage-names", false, "also keep the mangled names of symbols")
	flags.StringVar(&s.detail, "detail", format.DetailLines.String(), "keep this `LEVEL`: lines, or for a smaller profile inlines or symbols")
	cli.Complete(flags, "detail", "lines", "inlines", "symbols")
	s.archive.addFlags(flags)
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "print only warnings and errors")
	cli.JobsFlag(flags)
}

// Run is the whole command.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	return command.Run(args, stdin, stdout, stderr)
}

func setup(flags *pflag.FlagSet) func(cli.Call) error {
	var s settings
	s.addFlags(flags)
	return func(call cli.Call) error {
		if err := s.archive.check(flags); err != nil {
			return err
		}
		s.detailIsGiven = flags.Changed("detail")
		return s.run(call)
	}
}

func (s *settings) run(call cli.Call) error {
	binaries := call.Args
	if len(binaries) == 0 {
		return cli.Usagef("name a binary to profile (see binsize-extract --help)")
	}
	labels, err := parseLabels(s.labels)
	if err != nil {
		return err
	}
	level, err := format.ParseDetail(s.detail)
	if err != nil {
		return cli.Usagef("--detail: %v", err)
	}
	if s.output == "" && s.archive.dir == "" {
		s.output = defaultOutput(binaries[0])
	}
	if err := checkOutput(s.output, slices.Concat(binaries, s.extraction.DebugFiles, s.extraction.Maps)); err != nil {
		return err
	}

	status := cli.NewStatus(call.Stderr, !s.quiet)
	defer status.Clear()
	p, err := s.profile(call.Context, status, binaries)
	if err != nil {
		return err
	}
	if err := p.CheckDetail(level); err != nil && s.detailIsGiven {
		return fmt.Errorf("%s: %w", binaries[0], err)
	}
	p = detail.Reduce(p, level)
	p.Labels = mergeLabels(p.Labels, labels)
	status.Progress("Writing the profile", 0, 0)
	path, err := s.write(p)
	status.Clear()
	if err != nil || s.quiet {
		return err
	}
	if err := report(call.Stdout, call.Stderr, p, path); err != nil {
		return err
	}
	if s.archive.dir != "" {
		cli.Notef(call.Stderr, "  binsize-query history %s", escape.Shell(s.archive.dir))
	}
	return nil
}

// defaultOutput names a profile after its input. That of "." has the folder's own name.
func defaultOutput(input string) string {
	if absolute, err := filepath.Abs(input); err == nil {
		input = absolute
	}
	return filepath.Base(input) + ".binsize"
}

// checkOutput refuses an output folder that holds one of the inputs. The writer
// itself refuses to replace anything but a profile.
func checkOutput(output string, inputs []string) error {
	if output == "-" {
		return cli.Usagef("a profile is a folder, so it cannot go to standard output")
	}
	entries, _ := os.ReadDir(output) // if there is no such folder, there is nothing to lose
	for _, entry := range entries {
		for _, input := range inputs {
			if cli.CheckOutput(filepath.Join(output, entry.Name()), input) != nil {
				return cli.Usagef("writing %s would overwrite the input %s; name another folder with -o", output, input)
			}
		}
	}
	return nil
}

// profile extracts the binaries. To reduce it or to add it to an archive, the one input may be a stored profile instead.
func (s *settings) profile(ctx context.Context, status *cli.Status, inputs []string) (*format.Profile, error) {
	if _, err := os.Stat(inputs[0]); err == nil && (s.archive.dir != "" || s.detailIsGiven) && len(inputs) == 1 {
		p, err := reader.Read(inputs[0])
		if !errors.Is(err, reader.ErrNotProfile) {
			return p, err
		}
	}
	for _, input := range inputs {
		if r, err := reader.Open(input); err == nil {
			r.Close()
			return nil, fmt.Errorf("%s: is a profile already", input)
		}
	}
	return s.extraction.Run(ctx, status, inputs...)
}

// write stores p in the output folder, the archive or both. It returns the last folder that it wrote.
func (s *settings) write(p *format.Profile) (string, error) {
	if s.output != "" {
		if err := writer.Write(s.output, p); err != nil {
			return "", err
		}
	}
	if s.archive.dir == "" {
		return s.output, nil
	}
	release, err := archive.Add(s.archive.dir, s.archive.product, s.archive.release, s.archive.force, p)
	return release.Dir, suggestForce(err)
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
