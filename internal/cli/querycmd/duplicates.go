package querycmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var duplicatesCommand = cli.Command{
	Args: "[PROFILE] [flags]", MaxArgs: 1,
	About: `Show the functions, the read-only data and the files of a package that are there
more than once. Saving is what keeping only one copy would save.

Functions are compared as a linker's identical code folding does: they have the
same instructions, and what they refer to is the same or is identical too.`,
	Examples: []cli.Example{
		{What: "The largest duplicates", Line: "binsize-query duplicates app.binsize"},
		{What: "Where each copy of the first three is", Line: "binsize-query duplicates -n 3 --list"},
		{What: "What repeated files add to a download", Line: "binsize-query duplicates app.apk --domain compressed"},
	},
}

func setupDuplicates(flags *pflag.FlagSet) func(*call) error {
	var opts query.DuplicatesOptions
	queryflags.Selection(flags, &opts.Selection)
	rows := limitFlag(flags, 20)
	flags.BoolVar(&opts.Unfoldable, "unfoldable", false, "add the identical functions that a linker leaves alone, such as those with an exception table")
	list := flags.Bool("list", false, "list the copies below each row, with their addresses")
	return func(c *call) error {
		if err := opts.Selection.Validate(); err != nil {
			return err
		}
		opts.Limit = asLimit(*rows)
		p, err := c.openProfile(c.firstArg())
		if err != nil {
			return err
		}
		result, err := p.Duplicates(c.ctx, opts)
		if err != nil {
			return err
		}
		c.reportMatches("", result.Matches)
		if n := len(result.Uncompared); n > 0 {
			cli.Warnf(c.stderr, "the functions of %s were not compared, because their references are unknown", andOthers(result.Uncompared[0], n-1))
		}
		if c.forPeople() {
			t := duplicatesForPeople(result, *list)
			if result.UnfoldableBytes > 0 && !opts.Unfoldable {
				t.Notes = append(t.Notes, fmt.Sprintf("Identical functions that a linker would not fold take another %s; see --unfoldable.", humanize.Size(result.UnfoldableBytes)))
			}
			return c.write(t)
		}
		return c.write(duplicatesForPrograms(result, c.format))
	}
}

func andOthers(name string, others int) string {
	if others == 0 {
		return name
	}
	return name + " and " + humanize.Counted(int64(others), "other", "others")
}

func duplicatesForPrograms(result *query.DuplicatesResult, f table.Format) *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "name"}, {Key: "kind"}, {Key: "copies"}, {Key: "bytes"}, {Key: "size"}, {Key: "file"}}}
	for _, row := range result.Rows {
		t.Add(row.Name, string(row.Kind), row.Copies, row.Bytes, row.Size, row.File)
	}
	if f != table.JSON {
		return t
	}
	rows := t.Objects()
	for i, row := range result.Rows {
		rows[i] = rows[i].With("places", placesJSON(row.Places))
		if row.Hidden > 0 {
			rows[i] = rows[i].With("hidden_rows", row.Hidden)
		}
	}
	fields := table.Object{}.With("domain", result.Domain.String()).With("total", result.Total).With("unfoldable_bytes", result.UnfoldableBytes)
	return &table.Table{Value: fields.With("rows", rows)}
}

func placesJSON(places []query.DuplicatePlace) []table.Object {
	objects := make([]table.Object, len(places))
	for i, place := range places {
		objects[i] = table.Object{}.With("name", place.Name).With("anonymous", place.Anonymous).With("file", place.File).
			With("module", place.Module).With("section", place.Section).With("address", addressCell(place))
	}
	return objects
}

func addressCell(place query.DuplicatePlace) any {
	if !place.Address.Valid {
		return nil
	}
	return fmt.Sprintf("%#x", place.Address.Value)
}

func duplicatesForPeople(result *query.DuplicatesResult, list bool) *table.Table {
	if len(result.Rows) == 0 {
		return &table.Table{Notes: []string{"No duplicates were found."}}
	}
	t := &table.Table{
		Columns: []table.Column{
			{Title: "Saving", Kind: table.Bytes}, {Title: "Copies", Kind: table.Count}, {Title: "Each", Kind: table.Bytes},
			{Title: "Kind", Kind: table.Word}, {Title: "Name", Kind: table.Name}, fileColumn,
		},
		Footer: []any{result.Total, nil, nil, nil, "total", nil},
		Notes:  []string{savingByKind(result)},
	}
	for _, row := range result.Rows {
		if row.Hidden > 0 {
			t.Add(row.Bytes, nil, nil, nil, otherLabel(row.Hidden, false), nil)
			continue
		}
		t.Add(row.Bytes, row.Copies, row.Size, string(row.Kind), duplicateLabel(row.Places), fileCell(row.Item))
		if list {
			addPlaces(t, row)
		}
	}
	return t
}

// duplicateLabel names the first copy, and counts the other names that the copies have.
func duplicateLabel(places []query.DuplicatePlace) string {
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = placeLabel(place)
	}
	slices.Sort(names)
	return andOthers(placeLabel(places[0]), len(slices.Compact(names))-1)
}

func placeLabel(place query.DuplicatePlace) string {
	if place.Anonymous && !strings.HasPrefix(place.Name, "[") {
		return "data of " + place.Name
	}
	return place.Name
}

func addPlaces(t *table.Table, row query.DuplicateRow) {
	for i, place := range row.Places {
		prefix := "├ "
		if i == len(row.Places)-1 {
			prefix = "└ "
		}
		t.Add(nil, nil, nil, addressCell(place), table.Indented{Prefix: prefix, Name: placeLabel(place)}, fileCell(query.Item{File: place.File, Root: row.Root}))
	}
}

func savingByKind(result *query.DuplicatesResult) string {
	var parts []string
	for _, kind := range []struct {
		kind   query.DuplicateKind
		plural string
	}{{query.DuplicateFunction, "functions"}, {query.DuplicateData, "data"}, {query.DuplicateFile, "files"}} {
		if n := result.ByKind[kind.kind]; n > 0 {
			parts = append(parts, humanize.Size(n)+" in "+kind.plural)
		}
	}
	return fmt.Sprintf("The saving is %s (%s).", strings.Join(parts, ", "), result.Domain)
}
