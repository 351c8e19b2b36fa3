package convert_test

import (
	"fmt"
	"log"
	"os"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

func ExampleWrite() {
	p := profiletest.Small() // or reader.Read("app.binsize")

	result, err := convert.Write(os.Stdout, p, convert.Options{
		Format:   convert.Folded,
		Subtrees: []string{"app::scope:geo"},
		ByScope:  true,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("total:", result.Total)
	// Output:
	// app;.text;geo;geo::area(int) 80
	// app;.text;geo;geo::area(int);geo::square(int) 8
	// app;.rodata;geo;geo::table 128
	// total: 216
}
