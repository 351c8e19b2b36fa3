package builder_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const none = format.None

// listing is a source without addresses: it knows only names and sizes, as a bundler's report does.
type listing struct {
	*builder.Builder
	section int32
	end     uint64
}

func newListing(opts builder.Options, size int64) *listing {
	b := builder.New(opts)
	module := b.AddModule(format.Module{Name: "bundle", Format: "listing", FileSize: size})
	return &listing{Builder: b, section: b.AddSection(format.Section{ModuleID: module, Name: "contents", Size: size})}
}

// add adds a symbol, and returns the attribution of its bytes.
func (l *listing) add(name, path string, size uint64) builder.Range {
	frame := l.AddFrameFor(builder.Function{Name: name, Path: l.PathID(path)}, none)
	symbol := l.AddSymbol(builder.Symbol{Section: l.section, Frame: frame, Unit: none, Start: l.end, Size: size, LinkageName: name})
	l.end += size
	return builder.Range{Section: l.section, Frame: frame, Path: none, Symbol: symbol, Unit: none, Evidence: format.EvidenceSymbol}
}

func (l *listing) finish(t *testing.T) *format.Profile {
	t.Helper()
	p, err := l.Finish(t.Context(), func(err error) { t.Error(err) })
	testenv.Must(t, err)
	testenv.Must(t, p.Validate())
	return p
}

func TestSourceWithoutAddresses(t *testing.T) {
	l := newListing(builder.Options{}, 100)
	l.AddRange(30, l.add("_ZN4shop5twiceEi", "shop.cpp", 30))
	l.AddRange(50, l.add("main", "main.cpp", 50))
	l.AddRange(20, l.add("_ZN4shop5twiceEi.cold", "shop.cpp", 20))
	l.add("unused", "unused.cpp", 0)
	p := l.finish(t)

	var functions []string
	for id, name := range p.Functions.NameID {
		functions = append(functions, fmt.Sprint(p.Text(name), " in ", p.Text(p.Functions.PackageID[id]), ": ", p.Functions.SelfBytes[id]))
	}
	testenv.Equal(t, "functions", functions, []string{"main in global namespace: 50", "shop::twice(int) in shop: 50"})
	testenv.Equal(t, "strings", p.Strings, []string{"global namespace", "main", "main.cpp", "shop", "shop.cpp", "shop::twice(int)"})
	testenv.Equal(t, "symbols", p.Symbols.Start, []int64{0, 30, 80})
	testenv.Equal(t, "bytes in the file", p.Total(format.DomainFile), int64(100))
	testenv.Equal(t, "bytes in memory", p.Total(format.DomainVM), int64(0))
}

func TestEqualNeighboursBecomeOneRange(t *testing.T) {
	l := newListing(builder.Options{}, 15)
	r := l.add("main", "main.c", 15)
	outermost := r.Frame
	l.AddRange(1, r)
	l.AddRange(2, r)
	for range 2 { // two frames for one call
		r.Frame = l.AddFrameFor(builder.Function{Name: "inlined", Path: none}, outermost)
		l.AddRange(4, r)
	}
	r.Line = 7
	l.AddRange(4, r)
	p := l.finish(t)
	testenv.Equal(t, "starts", p.Ranges.Start, []int64{0, 3, 11})
	testenv.Equal(t, "sizes", p.Ranges.Size, []int64{3, 8, 4})
	testenv.Equal(t, "stacks", p.Ranges.StackID, []int32{0, 1, 1})

	// This fails if format.Ranges has a column that the builder does not list.
	for field, column := range reflect.ValueOf(p.Ranges).Fields() {
		if column.Len() != 3 {
			t.Errorf("%s has %d rows", field.Name, column.Len())
		}
	}
}

func TestAliasesAndLinkageNames(t *testing.T) {
	l := newListing(builder.Options{LinkageNames: true}, 8)
	r := l.add("_Z1fv", "a.cpp", 8)
	l.AddRange(8, r)
	for _, alias := range []string{"_Z1gv", "_Z1fv.localalias", "_Z1gv", "bad\xff"} {
		l.AddAlias(r.Symbol, alias)
	}
	p := l.finish(t)
	var aliases []string
	for _, name := range p.Aliases.NameID {
		aliases = append(aliases, p.Text(name))
	}
	testenv.Equal(t, "aliases", aliases, []string{"bad\uFFFD", "g()"})
	testenv.Equal(t, "linkage name", p.Text(p.Symbols.LinkageNameID[0]), "_Z1fv")
}

func TestFinishFails(t *testing.T) {
	l := newListing(builder.Options{MaxNameBytes: 100}, 1)
	l.AddRange(1, l.add(strings.Repeat("n", 101), "a.c", 1))
	if _, err := l.Finish(t.Context(), nil); err == nil {
		t.Error("names past the limit are no error")
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	l = newListing(builder.Options{}, 1)
	l.AddRange(1, l.add("main", "a.c", 1))
	if _, err := l.Finish(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation, got %v", err)
	}
}
