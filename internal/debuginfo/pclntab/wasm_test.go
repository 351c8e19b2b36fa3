package pclntab_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestStrippedWasm(t *testing.T) {
	p := profile(t, testenv.GoProgram(t, "wasip1/wasm", strip))

	// The name section of another build has each name, with underscores for its punctuation.
	named := open(t, testenv.ReadFile(t, testenv.GoProgram(t, "wasip1/wasm")))
	punctuation := regexp.MustCompile(`[^\w.]`)
	elided := regexp.MustCompile(`\[.*`) // the table may have "..." for type arguments
	functions := named.Symbols(func(err error) { t.Error(err) })
	if len(functions) < 1000 {
		t.Fatalf("there are only %d functions", len(functions))
	}
	code := int32(slices.IndexFunc(p.Sections, func(s format.Section) bool { return s.Kind == format.SectionCode }))
	nameAt := map[uint64]string{}
	for i, function := range p.Symbols.FunctionID {
		if p.Symbols.SectionID[i] == code {
			nameAt[uint64(p.Symbols.Start[i])] = p.Text(p.Functions.NameID[function])
		}
	}
	for _, f := range functions {
		got := nameAt[f.Address]
		if got == "" || !strings.HasPrefix(f.Name, punctuation.ReplaceAllString(elided.ReplaceAllString(got, ""), "_")) {
			t.Errorf("function %d is called %q, want %s", f.Index, got, f.Name)
		}
		if want := "example.com/orchard/main.go"; got == "main.harvest" && stacktest.At(p, f.Address)[0].File != want {
			t.Errorf("%s is not in %s", got, want)
		}
	}

	// A function's entries in the tables are its own, and not those of a type at the same address in memory.
	inData := bytesBy(p, func(row int) string {
		if p.Sections[p.Ranges.SectionID[row]].Kind != format.SectionData {
			return "not data"
		}
		return symbolName(p, row)
	})
	if least := int64(len("main.harvest")); inData["main.harvest"] < least || inData["type:runtime.g"] == 0 {
		t.Errorf("main.harvest has %d bytes of data, and type:runtime.g has %d", inData["main.harvest"], inData["type:runtime.g"])
	}
	if total := p.Total(format.DomainFile); inData[""] > total/10 {
		t.Errorf("%d of %d bytes are data without an owner", inData[""], total)
	}
	if p.Modules[0].Runtime != "go" {
		t.Errorf("the runtime is %q", p.Modules[0].Runtime)
	}
}
