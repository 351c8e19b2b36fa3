package query_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/query"
)

// Extract a binary, and list its largest packages without debug info.
func Example() {
	ctx := context.Background()
	tables, err := extract.Files(ctx, []string{"../testdata/libxul/libxul.so"}, extract.Options{})
	if err != nil {
		log.Fatal(err)
	}
	top, err := query.New(tables).Top(ctx, query.TopOptions{
		By:        query.ByPackage,
		Selection: query.Selection{Domain: format.DomainStripped},
		Limit:     3,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range top.Rows {
		fmt.Println(row.Name)
	}
	// Output:
	// [headers]
	// mozilla
	// domain
	// [other]
}

func ExampleProfile_Top() {
	p, err := query.Open("../testdata/v1/sizes/product=my%2Fapp/release=1.9")
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	top, err := p.Top(context.Background(), query.TopOptions{
		By: query.ByScope, ThenBy: query.BySection,
		Selection: query.Selection{Subtrees: []string{"scope:geo"}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, row := range top.Rows {
		fmt.Println(row.Name, row.Bytes)
		for _, part := range row.Parts {
			fmt.Println(" ", part.Name, part.Bytes)
		}
	}
	// Output:
	// geo 216
	//   .rodata 128
	//   .text 88
}

func ExampleDiff() {
	before, err := query.Open("../testdata/v1/sizes/product=my%2Fapp/release=1.9")
	if err != nil {
		log.Fatal(err)
	}
	defer before.Close()
	after, err := query.Open("../testdata/v1/sizes/product=my%2Fapp/release=1.10")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer after.Close()
	diff, err := query.Diff(context.Background(), before, after, query.DiffOptions{
		Selection: query.Selection{Subtrees: []string{"scope:geo"}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, row := range diff.Rows {
		fmt.Println(row.Name, row.Status, row.Delta())
	}
	// Output:
	// geo::table removed -128
	// geo::area(int) removed -88
}

func ExampleHistory() {
	releases, err := query.Releases("../testdata/v1/sizes", "my/app")
	if err != nil {
		log.Fatal(err)
	}
	history, err := query.History(context.Background(), releases, query.HistoryOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, release := range history.Timelines[0].Releases {
		fmt.Println(release.Name, release.Bytes)
	}
	// Output:
	// 1.9 1000
	// 1.10 5688
}

func ExampleNoMatchError() {
	p, err := query.Open("../testdata/v1/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	_, err = p.Tree(context.Background(), query.TreeOptions{Selection: query.Selection{Subtrees: []string{"libxul::dmo"}}})
	if noMatch, ok := errors.AsType[*query.NoMatchError](err); ok {
		fmt.Println("did you mean", noMatch.Nearest[0])
	}
	// Output: did you mean libxul::dom
}
