// Command sizes prints the ten largest packages of a binary, and what changed since an older build.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/query"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: sizes OLD NEW")
	}
	ctx := context.Background()
	before := query.New(must(extract.Files(ctx, os.Args[1:2], extract.Options{})))
	after := query.New(must(extract.Files(ctx, os.Args[2:3], extract.Options{})))

	top := must(after.Top(ctx, query.TopOptions{By: query.ByPackage, Limit: 10}))
	for _, row := range top.Rows {
		fmt.Printf("%10d  %s\n", row.Bytes, row.Name)
	}
	diff := must(query.Diff(ctx, before, after, query.DiffOptions{Limit: 10}))
	for _, row := range diff.Rows {
		fmt.Printf("%+10d  %s\n", row.Delta(), row.Name)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
