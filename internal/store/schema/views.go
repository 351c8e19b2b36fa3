package schema

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/store/columnar"
)

// ViewsFile is the name of the file of DuckDB macros and views.
const ViewsFile = "views.sql"

// ProfileViews returns the text of a profile's [ViewsFile].
func ProfileViews() string { return renderViews("profile.sql") }

// ArchiveViews returns the text of an archive's [ViewsFile].
func ArchiveViews() string { return renderViews("archive.sql") }

//go:embed sql
var viewTemplates embed.FS

func renderViews(name string) string {
	templates := template.Must(template.New("").Funcs(template.FuncMap{
		"tables":          func() []*Table { return Tables },
		"viewNames":       viewNames,
		"castColumns":     func(t *Table) string { return listColumns(t, `"%[1]s"::%[2]s AS "%[1]s"`, false) },
		"nullColumns":     func(t *Table) string { return listColumns(t, `NULL::%[2]s AS "%[1]s"`, false) },
		"optionalColumns": func(t *Table) string { return listColumns(t, `NULL::%[2]s AS "%[1]s"`, true) },
		"serialPattern":   serialPattern,
		"profileMacros":   func() dialect { return profileMacros{} },
		"archiveViews":    func() dialect { return archiveViews{} },
	}).ParseFS(viewTemplates, "sql/*"))
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, nil); err != nil {
		panic(err) // the templates and their data are constant
	}
	return text.String()
}

func viewNames() []string {
	var all []string
	for _, t := range Tables {
		all = append(all, t.Name)
	}
	return append(all, "named_functions", "named_symbols", "bytes", "frames")
}

var sqlTypes = map[columnar.Type]string{
	columnar.Int32: "INTEGER", columnar.Int64: "BIGINT", columnar.Uint64: "UBIGINT", columnar.Bool: "BOOLEAN", columnar.Text: "VARCHAR",
}

// listColumns formats the name and the SQL type of each column of a table, or of each that may be missing.
func listColumns(t *Table, layout string, onlyOptional bool) string {
	var items []string
	for _, c := range t.Columns {
		if c.MayBeMissing || !onlyOptional {
			items = append(items, fmt.Sprintf(layout, c.Name, sqlTypes[c.Type]))
		}
	}
	return strings.Join(items, ", ")
}

// serialPattern returns an SQL literal of the regular expression for a serial number. Its group is the text before the number.
func serialPattern() string {
	prefixes := make([]string, len(names.SerialPrefixes))
	for i, prefix := range names.SerialPrefixes {
		prefixes[i] = regexp.QuoteMeta(prefix)
	}
	pattern := "(" + strings.Join(prefixes, "|") + `)\d+(\.\d+)*\b`
	return "'" + strings.ReplaceAll(pattern, "'", "''") + "'"
}

// A dialect spells the joins of named.sql either for one profile or for all the releases of an archive.
type dialect interface {
	Define(name string) string // starts the definition of a relation
	Of(name string) string     // refers to a relation
	Keys(alias string) string  // lists the columns that say which profile a row is from
	Same(a, b string) string   // starts a join condition with the test that two rows are from one profile
}

type profileMacros struct{}

func (m profileMacros) Define(name string) string {
	return "CREATE OR REPLACE TEMP MACRO " + m.Of(name) + " AS TABLE"
}
func (profileMacros) Of(name string) string   { return name + "_of(profile)" }
func (profileMacros) Keys(string) string      { return "" }
func (profileMacros) Same(_, _ string) string { return "" }

type archiveViews struct{}

func (archiveViews) Define(name string) string { return "CREATE OR REPLACE TEMP VIEW " + name + " AS" }
func (archiveViews) Of(name string) string     { return name }
func (archiveViews) Keys(alias string) string  { return alias + ".product, " + alias + ".release, " }
func (archiveViews) Same(a, b string) string {
	return fmt.Sprintf("%[1]s.product = %[2]s.product AND %[1]s.release = %[2]s.release AND ", a, b)
}
