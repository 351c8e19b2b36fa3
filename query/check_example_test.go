package query_test

import (
	"context"
	"fmt"
	"log"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/query"
)

func ExampleProfile_Check() {
	p, err := query.Open("../testdata/v1/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	budgets := []query.Budget{
		{Name: "File", MaxSize: "20 kB"},
		{Name: "RAM", Selection: query.Selection{Domain: format.DomainRAM}, MaxSize: "3 KiB"},
	}
	result, err := p.Check(context.Background(), budgets, query.CheckOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, v := range result.Verdicts {
		fmt.Println(v.Name, v.OK(), v.Excesses())
	}
	// Output:
	// File true []
	// RAM false [RAM is 3,244 bytes, 172 more than allowed]
}

func ExampleProfile_Explain() {
	p, err := query.Open("../testdata/v1/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	result, err := p.Explain(context.Background(), query.ExplainOptions{Limit: 3})
	if err != nil {
		fmt.Println(err)
		return
	}
	first := result.Findings[0]
	fmt.Printf("%s: most of it is %s; try %s\n", first.Topic, first.Rows[0].Name, first.Advice)
	// Output:
	// strip: most of it is debug info; try strip, or link with -s
}

func ExampleProfile_Annotate() {
	p, err := query.Open("../testdata/v1/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	result, err := p.Annotate(context.Background(), "Element::Focus", query.AnnotateOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, line := range result.Files[0].Lines {
		fmt.Printf("line %d: %d own bytes, %d inlined\n", line.Number, line.Own, line.Inlined)
	}
	// Output:
	// line 0: 156 own bytes, 0 inlined
	// line 9: 11 own bytes, 0 inlined
	// line 10: 7 own bytes, 11 inlined
	// line 12: 2 own bytes, 0 inlined
}

func ExampleLocator_Lookup() {
	p, err := query.Open("../testdata/v1/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	ctx := context.Background()
	locator, err := p.Locator(ctx, query.LookupOptions{Module: "libxul"})
	if err != nil {
		fmt.Println(err)
		return
	}
	result, err := locator.Lookup(ctx, "0x56c", "Element::Focus+0x1")
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, l := range result.Locations {
		fmt.Printf("%#x is in %s, at line %d\n", l.Address, l.Frames[0].Function, l.Frames[0].Line)
	}
	// Output:
	// 0x56c is in mozilla::dom::Element::Focus(char const*), at line 9
	// 0x56d is in mozilla::dom::Element::Focus(char const*), at line 9
}
