package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

// wastefulProgram has unused functions, identical functions, and a table of pointers. It needs no library.
func wastefulProgram() string {
	const count = 120
	var source, table strings.Builder
	source.WriteString("volatile int sink;\n__attribute__((noinline)) int helper(int x) { return sink = x; }\n")
	body := func(name string, i, salt int) {
		fmt.Fprintf(&source, "int %s_%d(int x) {", name, i)
		for step := range 12 {
			fmt.Fprintf(&source, " x = helper(x * %d) + sink;", 1000*salt+step)
		}
		source.WriteString(" return x; }\n")
	}
	for i := range count {
		body("used", i, i+1)
		body("unused", i, count+i+1)
		body("twin", i, 2*count+1+i%4)
		for range 4 {
			fmt.Fprintf(&table, "used_%d, twin_%d, ", i, i)
		}
	}
	fmt.Fprintf(&source, "int (*table[])(int) = {%s};\nint main(void) { return table[sink](1); }\n", &table)
	return source.String()
}

// checkSaving builds a program with and without the setting that explain offers for a
// topic. What the linker saves is the independent answer.
func checkSaving(t *testing.T, topic query.Topic, before string, rebuild func(setting string) string) {
	t.Helper()
	find := func(r *query.ExplainResult) int {
		return slices.IndexFunc(r.Savings, func(s query.Saving) bool { return s.Topic == topic })
	}
	without := explainFile(t, before)
	if find(without) < 0 {
		t.Fatalf("%s is not among %+v", topic, without.Savings)
	}
	saving := without.Savings[find(without)]
	with := explainFile(t, rebuild(saving.Setting))
	saved := without.Stripped - with.Stripped
	if topic == query.TopicStrip {
		saved = without.Total - with.Total
	}
	t.Logf("%s: %s saves %d bytes, and the estimate is %d", topic, saving.Setting, saved, saving.Bytes)
	if 100*max(saved-saving.Bytes, saving.Bytes-saved) > 15*saved {
		t.Error("those differ by more than 15%")
	}
	if i := find(with); i >= 0 {
		t.Errorf("it is offered again: %+v", with.Savings[i])
	}
}

func TestSavingsAreWhatTheLinkerSaves(t *testing.T) {
	testenv.Linux(t)
	testenv.Tool(t, "ld.lld")
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.c"), []byte(wastefulProgram()), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "api"), []byte("{ global: main; local: *; };"), 0o666))
	outputs := 0
	run := func(tool, flags, outputFlag string) string {
		outputs++
		name := fmt.Sprint("out", outputs)
		testenv.RunIn(t, dir, tool, slices.Concat(strings.Fields(flags), strings.Fields(outputFlag+name))...)
		return filepath.Join(dir, name)
	}
	compile := func(flags string) string {
		return run("clang", "-O1 -ffunction-sections -fdata-sections -c a.c "+flags, "-o ") + " "
	}

	t.Run("ELF", func(t *testing.T) {
		object := compile("-fPIC")
		link := func(flags string) string { return run("clang", "-fuse-ld=lld "+flags, "-o ") }
		relink := func(setting string) string { return link(object + setting) }
		program := relink("")
		for _, topic := range []query.Topic{query.TopicRELR, query.TopicICF, query.TopicGC} {
			checkSaving(t, topic, program, relink)
		}
		checkSaving(t, query.TopicStrip, program, func(string) string { return relink("-s") })
		checkSaving(t, query.TopicUnwind, program, func(setting string) string { return link(compile("-fPIC " + setting)) })
		checkSaving(t, query.TopicExports, relink("-rdynamic"), func(setting string) string {
			return relink(strings.TrimPrefix(setting, "no -rdynamic, and "))
		})
		checkSaving(t, query.TopicExports, relink("-shared"), func(string) string { return relink("-shared -Wl,--version-script=api") })
	})
	t.Run("PE", func(t *testing.T) {
		object := compile("--target=x86_64-windows-msvc -gcodeview -gline-tables-only")
		link := func(flags string) string {
			return run("lld-link", object+"/entry:main /subsystem:console /nodefaultlib /debug /opt:noref /opt:noicf "+flags, "/out:")
		}
		relink := func(setting string) string { return link(setting[strings.LastIndexByte(setting, ' '):]) }
		checkSaving(t, query.TopicGC, link(""), relink)
		checkSaving(t, query.TopicICF, link(""), relink)
	})
	t.Run("Mach-O", func(t *testing.T) {
		object := compile("--target=x86_64-apple-macos11")
		relink := func(setting string) string {
			return run("ld64.lld", object+"-arch x86_64 -platform_version macos 11 11 "+strings.TrimPrefix(setting, "-Wl,"), "-o ")
		}
		checkSaving(t, query.TopicGC, relink(""), relink)
	})
}

func TestSavingsOfRustAreWhatTheLinkerSaves(t *testing.T) {
	testenv.Linux(t)
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "hello.rs"), []byte(`fn main() { println!("Hello, world!"); }`), 0o666))
	build := func(name, setting string) string {
		flags := strings.Fields(strings.Trim(strings.TrimPrefix(setting, "RUSTFLAGS="), `"`))
		testenv.RunIn(t, dir, "rustc", append(flags, "-O", "-Cstrip=debuginfo", "hello.rs", "-o", name)...)
		return filepath.Join(dir, name)
	}
	checkSaving(t, query.TopicRELR, build("before", ""), func(setting string) string { return build("after", setting) })
}
