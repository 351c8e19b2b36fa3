package tabular

import (
	"reflect"
	"testing"
)

type library struct {
	Books struct {
		AuthorID []int32 `column:"author_id,null,refers=authors,delta"`
		Pages    []int64 `column:"pages,optional,dictionary"`
	} `table:"books"`
	Authors []author `table:"authors,id,optional"`
	Words   []string `table:"words"`
}

type author struct {
	Dead bool
	Died int32 `column:"died,if=Dead"`
}

func TestDescribe(t *testing.T) {
	l := &library{Authors: []author{{}, {true, 1817}}, Words: []string{"a", "b", "c"}}
	l.Books.AuthorID = []int32{1}
	tables := Describe(reflect.TypeFor[library]())
	books, authors, words := &tables[0], &tables[1], &tables[2]
	if books.Len(l) != 1 || authors.Len(l) != 2 || words.Len(l) != 3 {
		t.Errorf("the lengths are %d, %d and %d", books.Len(l), authors.Len(l), words.Len(l))
	}
	if books.OfRows || books.HasID || !authors.OfRows || !authors.HasID || !authors.Optional {
		t.Errorf("the tables are %+v", tables)
	}
	id, pages := &books.Columns[0], &books.Columns[1]
	if !id.Nullable || !id.Delta || id.Null() != -1 || id.Max(func(string) int { return 2 }) != 1 {
		t.Errorf("author_id is %+v", id)
	}
	if pages.Nullable || !pages.Optional || !pages.Dictionary || pages.Type.Kind() != reflect.Int64 {
		t.Errorf("pages is %+v", pages)
	}
	row, died := authors.In(l).Index(1), &authors.Columns[0]
	if flag, ok := died.Condition(row); !ok || !flag.Bool() || died.In(row).Int() != 1817 || len(authors.Columns) != 1 {
		t.Errorf("the columns of authors are %+v", authors.Columns)
	}
	if got := words.Columns[0].In(words.In(l).Index(2)).String(); got != "c" {
		t.Errorf("the third word is %q", got)
	}
}

func TestAMisspeltOptionPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Describe(reflect.TypeFor[struct {
		Words []string `table:"words,optinal"`
	}]())
}
