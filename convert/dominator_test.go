package convert

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

// loggerRetains has retained sizes in [profiletest.Logger].
var loggerRetains = map[string]int64{"main": 760, "log": 566, "printf": 516, "digits": 316, "api": 130, "[unreached]": 80}

func byDominator(t *testing.T, p *format.Profile, o Options) []byte {
	t.Helper()
	var out bytes.Buffer
	o.ByDominator = true
	_, err := Write(&out, p, o)
	check(t, err)
	return out.Bytes()
}

// A keeper's own frames and those above what it keeps must be one function, or pprof shows two.
func TestPprofTotalsAreRetainedSizes(t *testing.T) {
	p, err := profile.ParseData(byDominator(t, profiletest.Logger(false), Options{Format: Pprof}))
	check(t, err)
	totals := map[*profile.Function]int64{}
	for _, s := range p.Sample {
		for _, location := range s.Location {
			for _, line := range location.Line {
				totals[line.Function] += s.Value[0]
			}
		}
	}
	for name, want := range loggerRetains {
		i := slices.IndexFunc(p.Function, func(f *profile.Function) bool { return f.Name == name })
		if i < 0 || totals[p.Function[i]] != want {
			t.Errorf("%s is missing, or does not have %d bytes", name, want)
		}
	}
}

func TestProfilerTotalsAreRetainedSizes(t *testing.T) {
	path, _ := writeFile(t, profiletest.Logger(false), Options{ByDominator: true})
	s := loadInProfiler(t, path, false)
	if total, categories := s.bytes(); total != 1000 || categories["Code"] != 930 || categories["Metadata"] != 40 {
		t.Errorf("the profiler sees %d bytes, as %v", total, categories)
	}
	type function struct {
		Name         string
		TotalSamples int64
	}
	var answer struct{ Functions []function }
	s.ask(&answer, "thread", "functions", "--include-idle", "--limit", "0")
	for name, want := range loggerRetains {
		if !slices.Contains(answer.Functions, function{name, want}) {
			t.Errorf("want %s with %d bytes among %v", name, want, answer.Functions)
		}
	}
}

func TestCallgrindTotalsAreRetainedSizes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.callgrind")
	check(t, os.WriteFile(path, byDominator(t, profiletest.Logger(false), Options{Format: Callgrind}), 0o600))
	totals := map[string]string{}
	for line := range strings.Lines(testenv.Run(t, "callgrind_annotate", "--inclusive=yes", "--threshold=100", "--auto=no", path)) {
		if _, function, ok := strings.Cut(line, ".c:"); ok {
			totals[strings.Fields(function)[0]] = strings.Fields(line)[0]
		}
	}
	if totals["main"] != "760" || totals["log"] != "566" || totals["digits"] != "316" {
		t.Errorf("the inclusive costs are %v", totals)
	}
}

// The profiler asks samply for a source file by the address of the first frame in that file.
func TestKeeperFramesLeadToTheirSource(t *testing.T) {
	f := readFirefox(t, byDominator(t, profiletest.Logger(false), Options{}))
	seen := map[int]bool{}
	for frame, function := range f.Shared.FrameTable.Func {
		source := f.Shared.FuncTable.Source[function]
		if source == nil || seen[*source] {
			continue
		}
		seen[*source] = true
		if f.Shared.FrameTable.Address[frame] < 0 {
			t.Errorf("the first frame of %s has no address", f.name(frame))
		}
	}
	if len(seen) != 4 {
		t.Errorf("%d source files, want 4", len(seen))
	}
}

func TestFlatTableNamesKeepers(t *testing.T) {
	columns := func(o Options) (lines []string) {
		o.Format = CSV
		for _, row := range readCSV(t, byDominator(t, profiletest.Logger(false), o)) {
			lines = append(lines, strings.Join([]string{row["section"], row["symbol"], row["size"], row["kept_by"], row["retained_bytes"]}, " "))
		}
		return lines
	}
	got := columns(Options{Subtrees: []string{"fn:log", "fn:dead"}, Retained: true})
	want := []string{
		".text digits 300 printf 316", ".text log 50 main 566", ".text printf 200 log 516",
		".text dead 80 [unreached] 80", ".eh_frame digits 16 printf 316",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	got = columns(Options{Subtrees: []string{"fn:log"}, Retained: true, MaxDepth: 3})
	want = []string{".text [other] 500 log ", ".text log 50 main 566", ".eh_frame [other] 16 log "}
	if !slices.Equal(got, want) {
		t.Errorf("folded: got %q, want %q", got, want)
	}
}

func TestDominatorOutputsAreRecognized(t *testing.T) {
	p := profiletest.Logger(false)
	for f := range Format(len(formats)) {
		data := byDominator(t, p, Options{Format: f})
		if !formats[f].recognize(excerpt{head: data, tail: data}, p) {
			t.Errorf("%s is not recognized", f)
		}
	}
}

func TestRetentionNeedsTheGraph(t *testing.T) {
	linked, plain := profiletest.Logger(false), profiletest.Small()
	for name, test := range map[string]struct {
		profile *format.Profile
		options Options
	}{
		"by dominator": {plain, Options{ByDominator: true}},
		"retained":     {plain, Options{Retained: true}},
		"base":         {linked, Options{ByDominator: true, Base: plain}},
	} {
		var out bytes.Buffer
		if _, err := Write(&out, test.profile, test.options); !errors.Is(err, query.ErrNoGraph) || out.Len() > 0 {
			t.Errorf("%s: %v, after %d bytes", name, err, out.Len())
		}
	}
}
