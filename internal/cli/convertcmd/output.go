package convertcmd

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/names/srcpath"
)

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.+]+`)

// safeName makes text fit to be part of a file's name.
func safeName(text string) string { return unsafeInName.ReplaceAllString(text, "-") }

// defaultName returns a name in the current folder for the output, such as "libxul.so-dom.json".
func (j *job) defaultName(profile string) string {
	name := profile
	if name == "." || name == ".." {
		name = "profile"
	}
	for _, selector := range j.options.Subtrees {
		// A selector often starts with the module, which the name already has.
		module, rest, ok := strings.Cut(selector, "::")
		if ok && strings.Contains(profile, module) {
			selector = rest
		}
		name += "-" + strings.Trim(safeName(selector), "-.")
	}
	const maxLength = 100
	name = strings.ToValidUTF8(name[:min(len(name), maxLength)], "")
	if j.options.Base != nil {
		name += "-diff"
	}
	return name + j.options.Format.Extension()
}

// checkDefaultName refuses to replace anything but an earlier output.
func (j *job) checkDefaultName(output string) error {
	_, err := os.Lstat(output)
	exists := err == nil
	if exists && !convert.IsOutput(output, j.options.Format, j.profile) {
		return fmt.Errorf("%s exists, and binsize did not write it; name another file with -o, or replace it with -o %s", output, escape.Shell(output))
	}
	return nil
}

// checkChosenName refuses an -o that would replace one of the inputs, or a file that the profiles were made from.
func (j *job) checkChosenName(output string, opener *load.Opener, archive string) error {
	info, err := os.Stat(output)
	exists := err == nil && info.Mode().IsRegular()
	if !exists {
		return nil
	}
	inputs := []string{archive, j.options.Categories}
	var mappings []checkout.Mapping
	for _, m := range j.options.PathMap {
		mappings = append(mappings, checkout.Mapping(m))
	}
	for _, p := range []*format.Profile{j.profile, j.options.Base} {
		if p == nil {
			continue
		}
		paths := sourcePaths(p)
		for _, m := range p.Modules {
			paths = append(paths, m.Path, m.DebugPath)
		}
		for _, path := range paths {
			// A path from a binary may name a share on another machine, which must not be contacted.
			if srcpath.IsLocal(path) {
				inputs = append(inputs, path)
			}
			if local := checkout.Path(mappings, path); local != path {
				inputs = append(inputs, local)
			}
		}
	}
	return opener.CheckOutput(output, slices.DeleteFunc(inputs, func(path string) bool { return path == "" })...)
}

// sourcePaths returns the source files that a profile names.
func sourcePaths(p *format.Profile) []string {
	var paths []string
	seen := make([]bool, len(p.Strings))
	for _, column := range [][]int32{p.Functions.PathID, p.Stacks.CallPathID, p.Ranges.PathID} {
		for _, id := range column {
			if id != format.None && !seen[id] {
				seen[id] = true
				paths = append(paths, p.Strings[id])
			}
		}
	}
	for _, unit := range p.Units {
		if unit.Source != "" {
			paths = append(paths, unit.Source)
		}
	}
	return paths
}

// write converts the profile to standard output, or to a file that appears whole or not at all.
func (j *job) write(output string) (convert.Result, error) {
	if output == "-" {
		return convert.WriteContext(j.Context, j.Stdout, j.profile, j.options)
	}
	var result convert.Result
	var conversionErr error
	err := atomicfile.File(output, func(file io.Writer) error {
		w := &watchedWriter{w: file}
		zip := isGzip(output) && j.options.Format != convert.Pprof // pprof is always gzipped
		var err error
		result, err = j.writeTo(w, zip)
		if !w.failed {
			conversionErr = err
		}
		return err
	})
	// atomicfile puts the file's name before every error, which is right only for those of the file.
	if conversionErr != nil {
		return result, conversionErr
	}
	return result, err
}

func isGzip(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".gz") }

func (j *job) writeTo(w io.Writer, zip bool) (convert.Result, error) {
	if !zip {
		return convert.WriteContext(j.Context, w, j.profile, j.options)
	}
	zipped := gzip.NewWriter(w)
	result, err := convert.WriteContext(j.Context, zipped, j.profile, j.options)
	if err != nil {
		return result, err
	}
	return result, zipped.Close()
}

// A watchedWriter remembers whether a write has failed.
type watchedWriter struct {
	w      io.Writer
	failed bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	n, err := w.w.Write(data)
	if err != nil {
		w.failed = true
	}
	return n, err
}

// printWritten says what the output holds.
func (j *job) printWritten(output string, total int64) {
	what := humanize.Count(total) + " bytes"
	if j.options.Base != nil {
		what = "a change of " + what
	}
	size := ""
	if info, err := os.Stat(output); err == nil && info.Mode().IsRegular() {
		size = " (" + humanize.Size(info.Size()) + ")"
	}
	cli.Notef(j.Stderr, "wrote %s%s, which accounts for %s", output, size, what)
}
