package querycmd

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var lookupCommand = cli.Command{
	Args: "[PROFILE] [ADDRESS|NAME...] [flags]", MaxArgs: cli.AnyNumber,
	About: `Show the inline stack at each address, innermost frame first, and the evidence
for the owner of those bytes.

An address is hexadecimal, or an offset from a symbol, section or module, as in
foo+0x10. A symbol's name will do too, and so will a whole line from nm, objdump,
a debugger or a crash report. Without any, lines are read from standard input.`,
	Examples: []cli.Example{
		{What: "One address", Line: "binsize-query lookup app.binsize 0x401a2c"},
		{What: "A frame of a kernel oops", Line: "binsize-query lookup xfs.ko xfs_iget+0x1b4/0xa10"},
		{What: "Many, in one of several modules", Line: "binsize-query lookup --module libxul --format json < addresses.txt"},
	},
}

func setupLookup(flags *pflag.FlagSet) func(*call) error {
	var opts query.LookupOptions
	flags.StringVar(&opts.Module, "module", "", "look in the module or library member with this `NAME` or architecture")
	flags.StringVar(&opts.Section, "section", "", "look in the section with this `NAME`, for overlays and object files")

	return func(c *call) error {
		path, inputs := "", c.args
		if len(inputs) > 0 && isProfileArgument(inputs[0]) {
			path, inputs = inputs[0], inputs[1:]
		}
		p, err := c.openProfile(path)
		if err != nil {
			return err
		}
		locator, err := p.Locator(c.ctx, opts)
		if err != nil {
			return err
		}
		run := lookupRun{call: c, locator: locator}
		if err := c.writeWith(func(w io.Writer) error { return run.answerAll(w, inputs) }); err != nil {
			return err
		}
		if run.failures > 0 {
			return cli.Usagef("%s could not be looked up", humanize.Counted(run.failures, "input", "inputs"))
		}
		return nil
	}
}

// isProfileArgument reports whether the first argument is the PROFILE: either it
// exists, or it is clearly the path of one that is missing.
func isProfileArgument(arg string) bool {
	if _, err := os.Stat(arg); err == nil {
		return true
	}
	switch filepath.Ext(filepath.Clean(arg)) {
	case ".binsize", ".zip":
		return true
	}
	isPath := filepath.IsAbs(arg) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../")
	return isPath && !strings.Contains(arg, "+")
}

// lookupRun answers the inputs of one call, in batches.
type lookupRun struct {
	*call
	locator  *query.Locator
	started  bool // whether the start of the table has been written
	failures int64
}

// answerAll answers the inputs or, if there are none, standard input as it arrives.
func (r *lookupRun) answerAll(w io.Writer, inputs []string) error {
	if len(inputs) > 0 {
		if err := r.answer(w, inputs); err != nil {
			return err
		}
		return r.finish(w)
	}
	if cli.IsTerminal(r.stdin) {
		cli.Notef(r.stderr, "reading addresses until the end of input")
	}
	scanner := bufio.NewScanner(transform.NewReader(r.stdin, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, longestLine)
	scanner.Split(scanAvailableLines)
	for scanner.Scan() {
		lines := strings.FieldsFunc(scanner.Text(), func(c rune) bool { return c == '\n' || c == '\r' })
		if err := r.answer(w, lines); err != nil {
			return err
		}
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	return r.finish(w)
}

// longestLine bounds the memory for standard input.
const longestLine = 1 << 20

// scanAvailableLines is a [bufio.SplitFunc] that returns all the complete lines
// that have arrived. It splits a line that is too long, at a space if it can.
func scanAvailableLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.LastIndexAny(data, "\r\n") + 1
	if end == 0 && len(data) == longestLine {
		end = bytes.LastIndexAny(data, " \t,") + 1
		atEOF = end == 0
	}
	if atEOF {
		end = len(data)
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func (r *lookupRun) answer(w io.Writer, inputs []string) error {
	result, err := r.locator.Lookup(r.ctx, inputs...)
	if err != nil {
		return err
	}
	for _, failure := range result.Failures {
		r.failures++
		switch {
		case len(failure.Modules) > 0:
			cli.Warnf(r.stderr, "%v; choose one with --module", failure)
		case len(failure.Sections) > 0:
			cli.Warnf(r.stderr, "%v; choose one with --section, or give an offset from a symbol", failure)
		default:
			cli.Warnf(r.stderr, "%v", failure)
		}
	}
	if len(result.Locations) == 0 {
		return nil
	}
	return r.writeBatch(w, result.Locations)
}

// jsonEnd closes the array of locations.
const jsonEnd = "\n]\n"

// writeBatch writes locations so that all batches together make one table or JSON array.
func (r *lookupRun) writeBatch(w io.Writer, locations []query.Location) error {
	t := locationTable(locations, r.forPeople())
	first := !r.started
	r.started = true
	if first && r.format != table.JSON {
		return t.Write(w, r.format)
	}
	var whole strings.Builder
	if err := t.Write(&whole, r.format); err != nil {
		return err
	}
	text := whole.String()
	if r.format == table.JSON {
		text = strings.TrimSuffix(text, jsonEnd)
	}
	if !first {
		// Leave out the header, or the opening bracket.
		_, text, _ = strings.Cut(text, "\n")
		switch r.format {
		case table.JSON:
			text = ",\n" + text
		case table.Markdown:
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	_, err := io.WriteString(w, text)
	return err
}

// finish ends the output, which is an empty table if there were no locations.
func (r *lookupRun) finish(w io.Writer) error {
	switch {
	case !r.started && r.failures > 0 && r.forPeople():
		return nil
	case !r.started:
		return locationTable(nil, r.forPeople()).Write(w, r.format)
	case r.format == table.JSON:
		_, err := io.WriteString(w, jsonEnd)
		return err
	}
	return nil
}

// locationTable has a row for each frame. People see an address only once, and its aliases below it.
func locationTable(locations []query.Location, forPeople bool) *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Key: "address", Title: "Address", Kind: table.Word},
		{Key: "section", Title: "Section", Kind: table.Name},
		{Key: "evidence", Title: "Evidence", Kind: table.Word},
		{Key: "function", Title: "Function", Kind: table.Name},
		{Key: "file"}, {Key: "line"}, {Title: "Source", Kind: table.Path}, {Key: "input"},
	}}
	objects := []locationJSON{}
	for _, location := range locations {
		l := newLocationJSON(location)
		objects = append(objects, l)
		if len(l.Frames) == 0 {
			t.Add(l.Address, l.Section, l.Evidence, table.Shown{As: whyNoFrames(location)}, nil, nil, l.Unit, l.Input)
		}
		for i, f := range l.Frames {
			source := f.File
			if f.Line > 0 {
				source += ":" + strconv.Itoa(f.Line)
			}
			if i > 0 && forPeople {
				t.Add(nil, nil, nil, table.Indented{Prefix: "in ", Name: f.Function}, nil, nil, source, nil)
			} else {
				t.Add(l.Address, l.Section, l.Evidence, f.Function, f.File, f.Line, source, l.Input)
			}
		}
		if forPeople {
			for _, alias := range l.Aliases {
				t.Add(nil, nil, nil, table.Indented{Prefix: "= ", Name: alias}, nil, nil, nil, nil)
			}
		}
	}
	t.Value = objects
	return t
}

func whyNoFrames(l query.Location) string {
	switch {
	case l.Section == "":
		return "[in no section]"
	case l.Kind != format.RangeContent:
		return "[" + l.Kind.String() + "]"
	case l.Unit != "":
		return "[no symbol]"
	}
	return group.Unowned
}

type locationJSON struct {
	Address  string      `json:"address"`
	Module   string      `json:"module"`
	Section  string      `json:"section"`
	Kind     string      `json:"kind"`
	Evidence string      `json:"evidence"`
	Unit     string      `json:"unit"`
	Frames   []frameJSON `json:"frames"`
	Aliases  []string    `json:"aliases"`
	Input    string      `json:"input"`
	Bytes    *int64      `json:"bytes,omitempty"`
}

type frameJSON struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

func newLocationJSON(l query.Location) locationJSON {
	object := locationJSON{
		Address: fmt.Sprintf("%#x", l.Address), Module: l.Module, Section: l.Section, Unit: l.Unit,
		Frames: []frameJSON{}, Aliases: append([]string{}, l.Aliases...), Input: l.Input,
	}
	if l.Section != "" {
		object.Kind, object.Evidence = l.Kind.String(), l.Evidence.String()
	}
	for _, f := range l.Frames {
		object.Frames = append(object.Frames, frameJSON(f))
	}
	if l.Bytes.Valid {
		object.Bytes = &l.Bytes.Value
	}
	return object
}
