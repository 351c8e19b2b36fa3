package convert

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/writer"
)

// A session is the Firefox Profiler's own loader with one profile in it. It
// talks to nothing but samply, on loopback.
type session struct {
	t   *testing.T
	env []string
}

func loadInProfiler(t *testing.T, path string, samply bool) *session {
	testenv.Linux(t)
	tool := testenv.Tool(t, "profiler-cli")
	dir, err := os.MkdirTemp("", "fp") //nolint:usetesting // it holds a socket, whose path must be short
	check(t, err)
	s := &session{t, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "PROFILER_CLI_SESSION_DIR=" + dir, "PROFILER_CLI_NO_SYMBOLICATE=1"}}
	t.Cleanup(func() {
		stop := exec.Command(tool, "stop", "t")
		stop.Env = s.env
		if out, err := stop.CombinedOutput(); err != nil {
			t.Logf("stopping the session: %v: %s", err, out)
		}
		os.RemoveAll(dir)
	})
	server := "--symbol-server=http://127.0.0.1:1"
	if samply {
		testenv.Tool(t, "samply")
		server = "--with-samply"
	}
	out, err := s.command("load", path, server).CombinedOutput()
	// On a busy machine, load gives up on a daemon that is still starting.
	if err != nil && strings.Contains(string(out), "did not become ready") {
		for start := time.Now(); err != nil && time.Since(start) < 2*time.Minute; time.Sleep(time.Second) {
			out, err = s.command("status").CombinedOutput()
		}
	}
	if err != nil {
		t.Fatalf("loading %s: %v\n%s", path, err, out)
	}
	return s
}

func (s *session) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "profiler-cli", append(args, "--session", "t")...)
	cmd.Env = s.env
	return cmd
}

func (s *session) ask(answer any, args ...string) {
	check(s.t, json.Unmarshal([]byte(testenv.Output(s.t, s.command(append(args, "--json")...))), answer))
}

// bytes returns the total, and the bytes of each category.
func (s *session) bytes() (int64, map[string]int64) {
	var answer struct {
		CategoryBreakdown struct {
			TotalSamples int64
			Categories   []struct {
				Name    string
				Samples int64
			}
		}
	}
	s.ask(&answer, "thread", "samples", "--include-idle")
	categories := map[string]int64{}
	for _, c := range answer.CategoryBreakdown.Categories {
		categories[c.Name] = c.Samples
	}
	return answer.CategoryBreakdown.TotalSamples, categories
}

type annotation struct {
	SrcAnnotation struct {
		Lines []struct {
			TotalSamples int64
			SourceText   string
		}
	}
	AsmAnnotations []struct {
		Instructions []struct{ Address, SelfSamples, TotalSamples uint64 }
	}
	Warnings []string
}

func (s *session) annotate(name, mode string) (a annotation) {
	type function struct{ Name, FunctionHandle string }
	var answer struct{ Functions []function }
	s.ask(&answer, "thread", "functions", "--include-idle", "--search", name, "--limit", "0")
	i := slices.IndexFunc(answer.Functions, func(f function) bool { return f.Name == name })
	if i < 0 {
		s.t.Fatalf("there is no %s among %v", name, answer.Functions)
	}
	s.ask(&a, "function", "annotate", answer.Functions[i].FunctionHandle, "--mode", mode)
	return a
}

func (a annotation) hasBytesAt(text string) bool {
	for _, line := range a.SrcAnnotation.Lines {
		if line.TotalSamples > 0 && strings.Contains(line.SourceText, text) {
			return true
		}
	}
	return false
}

func TestProfilerLoadsLibxulDom(t *testing.T) {
	library := testenv.Fixture(t, "libxul/libxul.so")
	var want int64
	inDom := regexp.MustCompile(`(?m)^\w+ (\w+) T (mozilla::dom::|NS_CountNodes)`)
	for _, symbol := range inDom.FindAllStringSubmatch(testenv.Run(t, "llvm-nm", "-SC", library), -1) {
		want += number(t, "0x"+symbol[1])
	}
	path, result := writeFile(t, extracted(t, library), Options{
		Subtrees:     []string{"libxul::dom"},
		PathMap:      []PathMapping{{"/builds/gecko", filepath.Dir(library)}},
		EmbedSources: true,
	})
	s := loadInProfiler(t, path, false)
	if total, categories := s.bytes(); total != result.Total || categories["Code"] != want {
		t.Errorf("the profiler sees %d bytes, as %v; want %d, of which %d are code", total, categories, result.Total, want)
	}
	if a := s.annotate("NS_CountNodes", "src"); !a.hasBytesAt("roots += parents[i] < 0;") {
		t.Errorf("with no server, a moved file has no source: %+v", a)
	}
}

func TestProfilerShowsNoTextOfAChangedFile(t *testing.T) {
	library := testenv.Fixture(t, "libxul/libxul.so")
	p := extracted(t, library)
	p.Sources = nil
	for _, path := range p.Strings {
		p.Sources = append(p.Sources, format.NewSource(path, []byte("what was compiled")))
	}
	path, _ := writeFile(t, p, Options{PathMap: []PathMapping{{"/builds/gecko", filepath.Dir(library)}}, EmbedSources: true})
	a := loadInProfiler(t, path, false).annotate("NS_CountNodes", "src")
	if !a.hasBytesAt("") || a.hasBytesAt("roots") {
		t.Errorf("want bytes on lines without text: %+v", a)
	}
}

func TestProfilerSeesWholeFiles(t *testing.T) {
	library := testenv.Fixture(t, "libxul/libxul.so")
	for _, limit := range []int64{0, 5000} {
		path, _ := writeFile(t, extracted(t, library), Options{MaxOutput: limit})
		if total, _ := loadInProfiler(t, path, false).bytes(); total != fileSize(t, library) {
			t.Errorf("with a limit of %d, the profiler sees %d bytes", limit, total)
		}
	}
}

// TestSamplyShowsSourceAndInstructions builds its programs here, since samply
// reads a source file only from where the debug info says that it is.
func TestSamplyShowsSourceAndInstructions(t *testing.T) {
	c, rust := testenv.Fixture(t, "portable/inline.c"), testenv.Path(t, "convert/testdata/twins.rs")
	compile := func(flags ...string) []string {
		return append([]string{"clang", "-c", "-O2", "-g", "-ffreestanding", c, "-o", "a.o"}, flags...)
	}
	for name, test := range map[string]struct {
		build                  [][]string
		binary, function, line string
		copies                 int
		byDominator            bool
	}{
		"Rust": {[][]string{
			{"rustc", "-O", "-g", "-Cpanic=abort", "-Zunstable-options", "-Csymbol-mangling-version=legacy", "--crate-type=cdylib", rust},
		}, "libtwins.so", "twins::both::total", "wrapping_mul", 2, false},
		"ELF with a debug file": {[][]string{
			compile("--target=x86_64-linux-gnu"),
			{"ld.lld", "-e", "start", "--build-id", "a.o", "-o", "a"},
			{"llvm-objcopy", "--only-keep-debug", "a", "a.debug"},
			{"llvm-objcopy", "--strip-all", "--add-gnu-debuglink=a.debug", "a"},
		}, "a", "run", "blend(x);", 1, false},
		"ELF by dominator": {[][]string{
			compile("--target=x86_64-linux-gnu"),
			{"ld.lld", "-e", "start", "--build-id", "a.o", "-o", "a"},
		}, "a", "run", "blend(x);", 1, true},
		"PE": {[][]string{
			compile("--target=x86_64-pc-windows-msvc", "-gcodeview"),
			{"lld-link", "/entry:start", "/subsystem:console", "/nodefaultlib", "/debug", "a.o", "/out:a.exe"},
		}, "a.exe", "run", "blend(x);", 1, false},
		"Mach-O": {[][]string{
			compile("--target=arm64-apple-macos11"),
			{"ld64.lld", "-arch", "arm64", "-platform_version", "macos", "11", "11", "-e", "_start", "a.o", "-o", "a"},
			{"dsymutil", "a"},
		}, "a", "run", "blend(x);", 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Linux(t)
			testenv.Tool(t, "samply")
			dir := t.TempDir()
			for _, line := range test.build {
				cmd := exec.CommandContext(t.Context(), testenv.Tool(t, line[0]), line[1:]...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "RUSTC_BOOTSTRAP=1")
				testenv.Output(t, cmd)
			}
			binary := filepath.Join(dir, test.binary)
			p := extracted(t, binary)
			path, _ := writeFile(t, p, Options{ByDominator: test.byDominator})
			a := loadInProfiler(t, path, true).annotate(test.function, "all")
			if !a.hasBytesAt(test.line) || len(a.AsmAnnotations) != test.copies || len(a.Warnings) > 0 {
				t.Fatalf("want bytes at %q, and %d copies: %+v", test.line, test.copies, a)
			}
			lengths := testenv.Instructions(t, binary)
			for _, compiled := range a.AsmAnnotations {
				if len(compiled.Instructions) < 3 {
					t.Errorf("too few instructions: %+v", compiled)
				}
				for _, got := range compiled.Instructions {
					want := uint64(lengths[p.Modules[0].BaseAddress+got.Address])
					if got.SelfSamples != want || got.TotalSamples != want {
						t.Errorf("the instruction at %#x has %+v, want %d bytes", got.Address, got, want)
					}
				}
			}
		})
	}
}

func TestToolsSeeWholeProgramsOfEachLanguage(t *testing.T) {
	for _, name := range []string{"shapes-gcc-dwarf5", "wordcount", "mixed"} {
		binary := testenv.Fixture(t, "elf/"+name)
		p, size := extracted(t, binary), fileSize(t, binary)
		t.Run(name+" in pprof", func(t *testing.T) {
			path, _ := writeFile(t, p, Options{Format: Pprof})
			out := testenv.Run(t, "go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", "-symbolize=none", path)
			if !strings.Contains(out, fmt.Sprintf("100%% of %dB total", size)) {
				t.Errorf("pprof does not see %d bytes:\n%s", size, out)
			}
		})
		t.Run(name+" in the profiler", func(t *testing.T) {
			path, _ := writeFile(t, p, Options{})
			if total, _ := loadInProfiler(t, path, false).bytes(); total != size {
				t.Errorf("the profiler sees %d of %d bytes", total, size)
			}
		})
		t.Run(name+" in pandas", func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "p.binsize")
			check(t, writer.Write(dir, p))
			const script = "import pandas, sys; print(pandas.read_parquet(sys.argv[1])['size'].sum())"
			cmd := exec.CommandContext(t.Context(), testenv.Python(t, "pandas", "pyarrow"), "-c", script, filepath.Join(dir, "ranges.parquet"))
			if out := strings.TrimSpace(testenv.Output(t, cmd)); out != fmt.Sprint(size) {
				t.Errorf("pandas sees %s of %d bytes", out, size)
			}
		})
	}
}
