package reader_test

import (
	"fmt"
	"log"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/reader"
)

func ExampleRead() {
	p, err := reader.Read("testdata/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Modules[0].Name, p.Total(format.DomainFile), p.Total(format.DomainVM))
	// Output: app 1000 1056
}

func ExampleReader_Load() {
	r, err := reader.Open("testdata/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	p, err := r.Load("functions.name_id", "functions.total_bytes", "strings")
	if err != nil {
		fmt.Println(err)
		return
	}
	for i := range 3 {
		fmt.Println(p.Functions.TotalBytes[i], p.Text(p.Functions.NameID[i]))
	}
	// Output:
	// 124 main
	// 118 geo::area(int)
	// 18 geo::square(int)
}

func ExampleReader_LoadAt() {
	r, err := reader.Open("testdata/app.binsize")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	p, err := r.LoadAt(reader.Place{SectionID: 1, Offset: 65})
	if err != nil {
		fmt.Println(err)
		return
	}
	line := p.Ranges.Line[0]
	for s := p.Ranges.StackID[0]; s != format.None; s = p.Stacks.ParentID[s] {
		fmt.Println(p.Text(p.Functions.NameID[p.Stacks.FunctionID[s]]), "line", line)
		line = p.Stacks.CallLine[s]
	}
	// Output:
	// geo::square(int) line 3
	// geo::area(int) line 8
	// main line 11
}
