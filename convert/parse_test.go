package convert

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/pprof/profile"
	"github.com/parquet-go/parquet-go"
)

// A sample is bytes that were read back from an output, with their stack if the format has one.
type sample struct {
	stack []string
	size  int64
}

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func number(t failer, text string) int64 {
	t.Helper()
	n, err := strconv.ParseInt(text, 0, 64)
	check(t, err)
	return n
}

var parsers = map[Format]func(failer, []byte) []sample{
	Firefox: parseFirefox, Pprof: parsePprof, CSV: parseCSV, Folded: parseFolded,
	Callgrind: parseCallgrind, Arrow: parseArrow, Parquet: parseParquet,
}

type firefoxFile struct {
	Meta struct {
		Categories       []struct{ Name string }
		ProfilingEndTime int64
	}
	Libs   []map[string]any
	Shared struct {
		StringArray []string
		StackTable  struct{ Frame, PrefixOffset []int }
		FrameTable  struct {
			Func, Address, InlineDepth, Category []int
			Line, NativeSymbol                   []*int
		}
		FuncTable struct {
			Name   []int
			Source []*int
		}
		NativeSymbols struct{ Name, Address, FunctionSize []int }
		Sources       struct {
			Filename []int
			Content  []*string
		}
	}
	Threads []struct {
		Samples struct {
			Stack              []int
			Weight, TimeDeltas []int64
		}
	}
}

func readFirefox(t failer, data []byte) *firefoxFile {
	var f firefoxFile
	check(t, json.Unmarshal(data, &f))
	return &f
}

// frames returns a stack's frames, outermost first.
func (f *firefoxFile) frames(stack int) []int {
	frame := f.Shared.StackTable.Frame[stack]
	if offset := f.Shared.StackTable.PrefixOffset[stack]; offset != 0 {
		return append(f.frames(stack-offset), frame)
	}
	return []int{frame}
}

func (f *firefoxFile) name(frame int) string {
	return f.Shared.StringArray[f.Shared.FuncTable.Name[f.Shared.FrameTable.Func[frame]]]
}

func parseFirefox(t failer, data []byte) (samples []sample) {
	f := readFirefox(t, data)
	rows := f.Threads[0].Samples
	var time int64
	for i, stack := range rows.Stack {
		time += rows.TimeDeltas[i]
		if rows.TimeDeltas[i] < 0 || time >= f.Meta.ProfilingEndTime {
			t.Fatalf("sample %d is out of order or off the timeline", i)
		}
		s := sample{size: rows.Weight[i]}
		for _, frame := range f.frames(stack) {
			s.stack = append(s.stack, f.name(frame))
		}
		samples = append(samples, s)
	}
	return samples
}

func parsePprof(t failer, data []byte) (samples []sample) {
	p, err := profile.ParseData(data)
	check(t, err)
	for _, from := range p.Sample {
		s := sample{size: from.Value[0]}
		for _, location := range from.Location {
			for _, line := range location.Line {
				s.stack = append(s.stack, line.Function.Name)
			}
		}
		slices.Reverse(s.stack)
		samples = append(samples, s)
	}
	return samples
}

func parseFolded(t failer, data []byte) (samples []sample) {
	for line := range strings.Lines(string(data)) {
		space := strings.LastIndexByte(line, ' ')
		samples = append(samples, sample{strings.Split(line[:space], ";"), number(t, line[space+1:len(line)-1])})
	}
	return samples
}

func parseCallgrind(t failer, data []byte) (samples []sample) {
	inclusive := false
	for line := range strings.Lines(string(data)) {
		if strings.HasPrefix(line, "0x") && !inclusive {
			samples = append(samples, sample{size: number(t, strings.Fields(line)[2])})
		}
		inclusive = strings.HasPrefix(line, "calls=")
	}
	return samples
}

func readCSV(t failer, data []byte) (rows []map[string]string) {
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	check(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func parseCSV(t failer, data []byte) (samples []sample) {
	for _, row := range readCSV(t, data) {
		samples = append(samples, sample{[]string{row["module"]}, number(t, row["size"])})
	}
	return samples
}

func parseArrow(t failer, data []byte) (samples []sample) {
	file, err := ipc.NewFileReader(bytes.NewReader(data))
	check(t, err)
	for {
		batch, err := file.Read()
		if errors.Is(err, io.EOF) {
			return samples
		}
		check(t, err)
		for i, size := range batch.Column(file.Schema().FieldIndices("size")[0]).(*array.Int64).Int64Values() {
			samples = append(samples, sample{[]string{batch.Column(0).ValueStr(i)}, size})
		}
	}
}

func parseParquet(t failer, data []byte) (samples []sample) {
	type record struct {
		Module string `parquet:"module,optional"`
		Size   int64  `parquet:"size"`
	}
	rows, err := parquet.Read[record](bytes.NewReader(data), int64(len(data)))
	check(t, err)
	for _, row := range rows {
		samples = append(samples, sample{[]string{row.Module}, row.Size})
	}
	return samples
}
