// Package convertcmd is the command binsize-convert: its flags, files and messages.
package convertcmd

import (
	"cmp"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
)

// Run is the whole command.
func Run(args []string, _ io.Reader, stdout, stderr io.Writer) error {
	return advise(run(args, stdout, stderr))
}

func run(args []string, stdout, stderr io.Writer) error {
	r, err := parse(args, stdout)
	if err != nil {
		return err
	}
	p, err := r.load(stderr)
	if err != nil {
		return err
	}
	var result convert.Result
	if r.output == "-" {
		result, err = convert.Write(stdout, p, r.Options)
	} else {
		result, err = r.writeFile(p)
	}
	for _, m := range result.Messages {
		if m.Warning || err == nil {
			printMessage(stderr, m)
		}
	}
	if err != nil {
		return err
	}
	if r.output == "-" {
		return nil
	}
	if r.oddExtension {
		cli.Warnf(stderr, "%s: no format has that extension, so it is the Firefox Profiler's JSON; --format picks another", r.output)
	}
	r.report(stderr, result.Total)
	if r.open && r.Format == convert.HTML {
		return openInBrowser(r.output)
	} else if r.open {
		return openInSamply(r.output, stdout, stderr)
	}
	if viewer, ok := viewers[r.Format]; ok {
		cli.Notef(stderr, "to see it: %s %s", viewer, escape.Shell(r.output))
	}
	return nil
}

var viewers = map[convert.Format]string{
	convert.Firefox:   "samply load",
	convert.Pprof:     "go tool pprof -http=localhost:",
	convert.Callgrind: "kcachegrind",
}

// load reads the profile and any base, and settles the output's name.
func (r *request) load(stderr io.Writer) (*format.Profile, error) {
	name, err := r.pickRelease()
	if err != nil {
		return nil, err
	}
	p, source, err := loadAll(r.profile, stderr)
	if err != nil {
		return nil, err
	}
	if r.base != "" {
		if r.Base, _, err = loadAll(r.base, stderr); err != nil {
			return nil, err
		}
	}
	if r.output == "" {
		r.output = r.outputName(cmp.Or(name, source.Name()))
	}
	return p, cli.CheckOutput(r.output, source.Path, r.base, r.Categories)
}

func loadAll(path string, stderr io.Writer) (*format.Profile, *load.Source, error) {
	source, err := load.Open(path, stderr)
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	p, err := source.LoadAll()
	return p, source, err
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.+]+`)

// outputName picks a name in the current folder, such as "libxul.so-dom.json".
func (r *request) outputName(profile string) string {
	name := profile
	if name == "." || name == ".." {
		name = "profile"
	}
	for _, subtree := range r.Subtrees {
		if first, rest, ok := strings.Cut(subtree, "::"); ok && strings.Contains(profile, first) {
			subtree = rest
		}
		name += "-" + strings.Trim(unsafeInName.ReplaceAllString(subtree, "-"), "-.")
	}
	const longest = 100
	name = strings.ToValidUTF8(name[:min(len(name), longest)], "")
	if r.Base != nil {
		name += "-diff"
	}
	return name + r.Format.Extension()
}

func (r *request) writeFile(p *format.Profile) (result convert.Result, err error) {
	// An error of the conversion's own is not about the file, and should not name it.
	var converting error
	err = atomicfile.File(r.output, func(w io.Writer) error {
		out := &firstError{Writer: w}
		finish := func() error { return nil }
		if strings.HasSuffix(strings.ToLower(r.output), ".gz") && r.Format != convert.Pprof { // which is gzipped as it is
			zipped := gzip.NewWriter(w)
			out.Writer, finish = zipped, zipped.Close
		}
		var err error
		if result, err = convert.Write(out, p, r.Options); err == nil {
			return finish()
		} else if out.err == nil {
			converting = err
		}
		return err
	})
	if converting != nil {
		return result, converting
	}
	return result, err
}

// firstError remembers that a write has failed.
type firstError struct {
	io.Writer
	err error
}

func (w *firstError) Write(data []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(data)
	}
	return n, w.err
}

func (r *request) report(stderr io.Writer, total int64) {
	what := humanize.Count(total) + " bytes"
	if r.Base != nil {
		what = "a change of " + what
	}
	size := ""
	if info, err := os.Stat(r.output); err == nil && info.Mode().IsRegular() {
		size = " (" + humanize.Size(info.Size()) + ")"
	}
	cli.Notef(stderr, "wrote %s%s, which accounts for %s", r.output, size, what)
}
