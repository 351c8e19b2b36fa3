package sourcemap_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/debuginfo/locate"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// A row is the line of the code from an address on.
type row struct{ address, line int64 }

// lineTable returns the rows of the fixture's DWARF, as LLVM reads them.
func lineTable(t *testing.T) []row {
	var rows []row
	dump := testenv.Run(t, testenv.Tool(t, "llvm-dwarfdump"), "--debug-line", testenv.Fixture(t, "wasm/tally.wasm"))
	for _, match := range regexp.MustCompile(`(?m)^0x0{12}(\w{4}) +(\d+) .*$`).FindAllStringSubmatch(dump, -1) {
		address, _ := strconv.ParseInt(match[1], 16, 64)
		line, _ := strconv.ParseInt(match[2], 10, 64)
		if line > 0 && !strings.Contains(match[0], "end_sequence") {
			rows = append(rows, row{address, line})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return int(a.address - b.address) })
	return rows
}

// sourceMap encodes rows as Emscripten does, for code that starts at an offset in the file.
func sourceMap(t *testing.T, rows []row, codeOffset int64) []byte {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	number := func(n int64) (text string) {
		if n <<= 1; n < 0 {
			n = -n | 1
		}
		for ; n >= 32; n >>= 5 {
			text += string(digits[32|n&31])
		}
		return text + string(digits[n])
	}
	var segments []string
	previous := row{-codeOffset, 1}
	for _, r := range rows {
		segments = append(segments, number(r.address-previous.address)+"A"+number(r.line-previous.line)+"A")
		previous = r
	}
	data, err := json.Marshal(map[string]any{"version": 3, "sources": []string{"src/tally.c"}, "mappings": strings.Join(segments, ",")})
	testenv.Must(t, err)
	return data
}

func TestMapGivesTheLinesOfDWARF(t *testing.T) {
	rows, dir := lineTable(t), t.TempDir()
	write := func(name string, data []byte) string {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		return filepath.Join(dir, name)
	}
	const url = "https://example.com/maps/lines%20.map?v=2"
	section := "\x10sourceMappingURL" + string(rune(len(url))) + url
	module := write("app.wasm", append(testenv.ReadFixture(t, "wasm/stripped.wasm"), "\x00"+string(rune(len(section)))+section...))
	bare := extracttest.Profile(t, module, attribute.Options{})
	code := bare.Sections[slices.IndexFunc(bare.Sections, func(s format.Section) bool { return s.Name == "CODE" })]

	write("lines .map", sourceMap(t, rows, code.FileOffset))
	p := extracttest.Profile(t, module, attribute.Options{Warn: func(err error) { t.Error(err) }})
	if len(rows) < 20 {
		t.Fatalf("the fixture has only %d rows", len(rows))
	}
	for i, r := range rows {
		if i+1 < len(rows) && rows[i+1].address == r.address {
			continue
		}
		if stack := stacktest.At(p, uint64(r.address)); len(stack) != 1 || stack[0].File != "src/tally.c" || int64(stack[0].Line) != r.line {
			t.Errorf("at %#x is %v, want line %d", r.address, stack, r.line)
		}
	}

	// In another build the code has shifted.
	stale := write("stale.map", sourceMap(t, rows, code.FileOffset+1))
	_, err := attribute.Files(t.Context(), []string{module}, attribute.Options{DebugFiles: []string{stale}})
	if _, ok := errors.AsType[*locate.MismatchError](err); !ok {
		t.Errorf("with the map of another build: got %v", err)
	}
}
