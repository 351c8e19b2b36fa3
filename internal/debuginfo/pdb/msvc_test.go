package pdb

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// These tests spell out, after cvinfo.h, the records that only Microsoft's tools write.

func record(kind uint16, fields ...any) []byte {
	body := pack(fields...)
	return pack(uint16(len(body)+2), kind, body)
}

func subsection(kind int, fields ...any) []byte {
	body := pack(fields...)
	return pack(kind, len(body), body, make([]byte, -len(body)&3))
}

func streamOf(data []byte) *stream {
	return &stream{file: data, pages: pack(0), shift: 16, size: int64(len(data))}
}

func moduleOf(name string, symbols, lines []byte) module {
	size := int64(4 + len(symbols))
	return module{object: name, stream: streamOf(pack(4, symbols, lines)), symbolsSize: size, linesAt: size, linesSize: int64(len(lines))}
}

func tableOf(records ...[]byte) *stream {
	all := slices.Concat(records...)
	return streamOf(pack(0, 20, firstRecord, firstRecord+len(records), len(all), all))
}

func procedureAt(offset, size int, name string) []byte {
	return record(symGlobalProc, 0, 0, 0, size, 0, 0, 0, offset, uint16(1), uint8(0), name)
}

func siteOf(inlinee uint32, annotations ...byte) []byte {
	return record(symInlineSite, 0, 0, inlinee, annotations)
}

// linesAt is a table of one file, with an offset and a line for each row.
func linesAt(offset, size int, rows ...uint32) []byte {
	return subsection(subsectionLines, offset, uint16(1), uint16(0), size, 0, len(rows)/2, 0, rows)
}

var (
	end     = record(symEnd)
	siteEnd = record(symInlineSiteEnd)
	// The functions 0x1000 and 0x1001 start at lines 100 and 200.
	inlinees = subsection(subsectionInlineeLines, 0, 0x1000, 0, 100, 0x1001, 0, 200)
)

// checkStacks reads the first of some modules, in place of a fixture's.
func checkStacks(t *testing.T, want []string, modules ...module) {
	t.Helper()
	b, data := fixture(t, "x64")
	f, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	f.streams[typeStream] = *tableOf(record(leafClass, 0, 0, 0, 0, uint16(1), "`anonymous-namespace'::box<n::t>"))
	f.streams[idStream] = *tableOf(
		record(leafFunctionID, 0, 0, "outer"), record(leafFunctionID, 0, 0, "inner"), record(leafMemberID, 0x1000, 0, "{dtor}"))
	r := &reader{file: f, bin: b}
	if err := r.load(func(err error) { t.Error(err) }); err != nil {
		t.Fatal(err)
	}
	r.modules, r.globals[0], r.strings = modules, nil, pack("", "OTHER.obj")
	u, err := newWorker(r).read(0)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, stacks(u, r.address(r.sections[0].rva))); diff != "" {
		t.Error(diff)
	}
}

func TestRangesLastUntilTheNextStarts(t *testing.T) {
	symbols := slices.Concat(procedureAt(0, 0x40, "f"),
		siteOf(0x1000, opLine, 2, opAdvance, 4, opAdvanceLine, 0x24, opLine, 4, opLengthAdvance, 2, 8, opLine, 3, opLengthAdvance, 4, 0x10),
		siteEnd, end)
	checkStacks(t, []string{
		"0 f:7", "4 outer:101 f:7", "8 outer:102 f:7", "10 outer:104 f:7", "12 f:7", "20 outer:103 f:7", "24 f:7",
	}, moduleOf("a.obj", symbols, slices.Concat(inlinees, linesAt(0, 0x40, 0, 7))))
}

func TestCallLinesFollowTheCaller(t *testing.T) {
	symbols := slices.Concat(procedureAt(0, 0x20, "f"),
		siteOf(0x1000, opLengthAdvance, 8, 0),
		siteOf(0x1001, opLengthAdvance, 8, 2), // reaches beyond its caller
		siteEnd, siteEnd, end)
	checkStacks(t, []string{
		"0 outer:100 f:7", "2 inner:200 outer:100 f:7", "4 inner:200 outer:100 f:8", "a f:8", "10 f:0",
	}, moduleOf("a.obj", symbols, slices.Concat(inlinees, linesAt(0, 0x20, 0, 7, 4, 8, 0x10, 0xfeefee))))
}

func TestSeparatedCodeBelongsToItsProcedure(t *testing.T) {
	symbols := slices.Concat(procedureAt(0x100, 0x10, "f"),
		siteOf(0x1000, opLengthAdvance, 2, 4, opPart, 1, opLine, 2, opLengthAdvance, 4, 2), siteEnd, end,
		record(symSeparatedCode, 0, 0, 0x10, 0, 0x20, 0x100, uint16(1), uint16(1)),
		siteOf(0x1001, opLengthAdvance, 2, 0xc), siteEnd, end,
		record(symThunk, 0, 0, 0, 0x200, uint16(1), uint16(6), uint8(0), "memcpy"), end)
	checkStacks(t, []string{
		"100 f:7", "104 outer:100 f:7", "106 f:7",
		"20 f:9", "22 outer:101 f:9", "26 f:9", "2c inner:200 f:9", "2e f:9",
		"200 memcpy:0",
	}, moduleOf("a.obj", symbols, slices.Concat(inlinees, linesAt(0x100, 0x10, 0, 7), linesAt(0x20, 0x10, 0, 9))))
}

func TestAssemblyHasOneTableOfLines(t *testing.T) {
	symbols := slices.Concat(procedureAt(0x10, 4, "f"), end, procedureAt(0x14, 4, "g"), end)
	checkStacks(t, []string{"10 f:1", "12 f:2", "14 g:2", "16 g:3"},
		moduleOf("a.obj", symbols, linesAt(0, 0x20, 0, 1, 0x12, 2, 0x16, 3)))
}

func TestInlineesFromOtherModules(t *testing.T) {
	const imported, local = 1<<31 | 1, uint32(1<<31 | 0x4402)
	symbols := slices.Concat(procedureAt(0, 4, "f"), siteOf(imported, opLengthAdvance, 4, 0), siteEnd, end)
	lines := slices.Concat(subsection(subsectionInlineeLines, 0, uint32(imported), 0, 50), subsection(subsectionImports, 1, 2, 0x1234, local))
	checkStacks(t, []string{"0 (anonymous namespace)::box<n::t>::~box<n::t>:50 f:0"},
		moduleOf("a.obj", symbols, lines), moduleOf("other.obj", nil, subsection(subsectionExports, local, 0x1002)))
}

func TestMergedDataGoesToItsOnlyDeclarer(t *testing.T) {
	declaring := func(records ...uint32) module { return module{stream: streamOf(pack(4*len(records), records))} }
	r := &reader{modules: []module{declaring(8, 16, 99), declaring(16, 24, 24)}}
	got := r.declarers([]variable{{record: 8}, {record: 16}, {record: 24}, {record: 32}})
	if got[8] != 0 || got[16] >= 0 || got[24] != 1 || got[32] >= 0 {
		t.Errorf("declarers: %v", got)
	}
}
