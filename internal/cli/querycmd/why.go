package querycmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/query"
)

var whyCommand = cli.Command{
	Args: "[PROFILE] SELECTOR [flags]", MinArgs: 1, MaxArgs: 2,
	About: `Show why something is linked: the shortest path of references to it from a root,
such as the entry point, and its other direct users. Each file and line is where
that function refers to the next.

Its retained size is what the linker could drop without it: its own bytes, and all
that the roots reach only through it.

SELECTOR names a function, a string, a file, a package or a library member.`,
	Examples: []cli.Example{
		{What: "Who pulls in floating-point formatting", Line: "binsize-query why firmware.elf _dtoa_r --domain flash"},
		{What: "What a crate or a Go package costs", Line: "binsize-query why app.binsize package:regex"},
		{What: "What the calls on one line cost", Line: "binsize-query why main.c:17"},
	},
}

func setupWhy(flags *pflag.FlagSet) func(*call) error {
	var wanted query.Selection
	queryflags.Domain(flags, &wanted.Domain)
	flags.BoolVar(&wanted.Inlined, "inlined", false, "also select the copies that are inlined into other functions")
	rows := limitFlag(flags, 10)
	return func(c *call) error {
		path, selector, err := c.profileAndName("a function, a file or a package")
		if err != nil {
			return err
		}
		wanted.Subtrees = []string{selector}
		if err := wanted.Validate(); err != nil {
			return cli.Usagef("%v", err)
		}
		p, err := c.openProfile(path)
		if err != nil {
			return err
		}
		result, err := p.Why(c.ctx, selector, query.WhyOptions{Domain: wanted.Domain, Inlined: wanted.Inlined, Limit: asLimit(*rows)})
		if err != nil {
			return err
		}
		c.reportMatches("", result.Matches)
		switch c.format {
		case table.JSON:
			return c.write(&table.Table{Value: whyJSON(result)})
		case table.CSV:
			return c.write(whyCSV(selector, result))
		}
		return c.write(whyForPeople(selector, result)...)
	}
}

func stepJSON(step query.Step) table.Object {
	return table.Object{}.With("name", step.Name).With("kind", step.Kind).With("file", step.File).With("line", step.Line)
}

func pathsJSON(paths []query.Path) [][]table.Object {
	all := make([][]table.Object, len(paths))
	for i, path := range paths {
		for _, step := range path {
			all[i] = append(all[i], stepJSON(step))
		}
	}
	return all
}

func whyJSON(result *query.WhyResult) table.Object {
	users := make([]table.Object, len(result.Users))
	for i, user := range result.Users {
		users[i] = stepJSON(user.Step).With("uses", user.Uses).With("from", user.From)
	}
	retains := make([]table.Object, len(result.Retains))
	for i, row := range result.Retains {
		retains[i] = table.Object{}.With("name", row.Name).With("bytes", row.Bytes).With("file", row.File)
	}
	return table.Object{}.With("domain", result.Domain.String()).With("bytes", result.Bytes).With("retained_bytes", result.RetainedBytes).
		With("paths", pathsJSON(result.Paths)).With("users", users).With("hidden_users", result.HiddenUsers).With("retains", retains)
}

// whyCSV has one line for the selection, each step of the shortest path, each user and each retained row.
func whyCSV(selector string, result *query.WhyResult) *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Key: "part"}, {Key: "name"}, {Key: "kind"}, {Key: "file"}, {Key: "line"}, {Key: "bytes"}, {Key: "retained_bytes"},
	}}
	t.Add("selection", selector, nil, nil, nil, result.Bytes, result.RetainedBytes)
	addStep := func(part string, step query.Step) { t.Add(part, step.Name, step.Kind, step.File, step.Line, nil, nil) }
	for _, step := range result.Paths[0] {
		addStep("path", step)
	}
	for _, user := range result.Users {
		addStep("user", user.Step)
	}
	for _, row := range result.Retains {
		t.Add("retains", row.Name, nil, row.File, nil, row.Bytes, nil)
	}
	return t
}

func whyForPeople(selector string, result *query.WhyResult) []*table.Table {
	headline := fmt.Sprintf("%s takes %s and retains %s (%s).",
		table.Shorten(selector, stepWidth), humanize.Size(result.Bytes), humanize.Size(result.RetainedBytes), result.Domain)
	tables := []*table.Table{{Title: headline, Notes: explainPath(result.Paths[0], result.Users[0])}}
	if len(result.Users) > 1 || result.HiddenUsers > 0 {
		tables = append(tables, usersTable(result))
	}
	if len(result.Retains) > 0 {
		tables = append(tables, retainsTable(result))
	}
	return tables
}

// rootPhrases says what the first step of a path is, by its kind.
var rootPhrases = map[string]string{
	format.RootEntry.String():          "the entry point",
	format.RootExport.String():         "an export",
	format.RootInitializer.String():    "an initializer",
	format.RootFinalizer.String():      "a finalizer",
	format.RootThreadCallback.String(): "a thread callback",
	format.RootVector.String():         "an interrupt vector",
	format.RootTable.String():          "a table entry",
	format.RootRuntime.String():        "a root of the runtime",
	format.RootOther.String():          "a root",
	query.KindUnreached:                "unreached code or data",
}

func explainPath(path query.Path, user query.User) []string {
	kind := path[0].Kind
	var lines []string
	switch {
	case kind == query.KindUnreached:
		lines = append(lines, "No root reaches it. Either the linker kept it needlessly, or a reference to it was not found.")
	case user.From == query.KindUnreached:
		lines = append(lines, "No root reaches it. The linker kept it because it keeps whole sections of an object file.")
	}
	if len(path) == 1 {
		return append(lines, fmt.Sprintf("%s is %s.", stepText(path[0]), rootPhrases[kind]))
	}
	return append(lines, "The shortest path starts at "+rootPhrases[kind]+":", pathSentence(path))
}

const (
	stepWidth = 80
	// maxInlinedSteps is how many consecutive inlined calls a sentence shows. It leaves out the middle of more.
	maxInlinedSteps = 3
)

// pathSentence returns a path as in "main (main.c:30) → log_temp (main.c:17) → printf".
func pathSentence(path query.Path) string {
	var parts []string
	for len(path) > 0 {
		inlined := slices.IndexFunc(path, func(step query.Step) bool { return step.Kind != query.KindInlined })
		if inlined < 0 {
			inlined = len(path)
		}
		parts = append(parts, stepText(path[0]))
		if inlined > maxInlinedSteps {
			parts, path = append(parts, "…"), path[inlined-1:]
		} else {
			path = path[1:]
		}
	}
	return strings.Join(parts, " → ")
}

func stepText(step query.Step) string {
	name := table.Shorten(step.Name, stepWidth)
	if step.Kind == format.ReferenceSection.String() {
		name += " [same section]"
	}
	if step.File == "" {
		return name
	}
	return fmt.Sprintf("%s (%s)", name, withLine(srcpath.Base(step.File), step.Line))
}

func withLine(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// usersTable lists the users but the first, which is on the shortest path.
func usersTable(result *query.WhyResult) *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Title: "Also needed by", Kind: table.Name}, {Title: "At", Kind: table.Path}, {Title: "How", Kind: table.Word},
		{Title: "Needs", Kind: table.Name}, {Title: "Root", Kind: table.Word},
	}}
	for _, user := range result.Users[1:] {
		t.Add(user.Name, withLine(shortPath(result.Root, user.File), user.Line), user.Kind, user.Uses, user.From)
	}
	if result.HiddenUsers > 0 {
		t.Add(otherLabel(result.HiddenUsers, false), nil, nil, nil, nil)
	}
	return t
}

func retainsTable(result *query.WhyResult) *table.Table {
	type row = query.TopRow
	return fill([]field[row]{
		{table.Column{Title: "Size", Kind: table.Bytes}, func(r *row) any { return r.Bytes }, result.RetainedBytes - result.Bytes},
		{table.Column{Title: "Also retains", Kind: table.Name}, func(r *row) any { return topLabel(query.BySymbol, r) }, "total"},
		{fileColumn, func(r *row) any { return fileCell(r.Item) }, nil},
	}, result.Retains)
}
