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

// explainBuild runs some commands on a small program that throws, and explains the file "out".
func explainBuild(t *testing.T, commands ...string) *query.ExplainResult {
	t.Helper()
	testenv.Linux(t)
	var library string
	for i := range 100 {
		library += fmt.Sprintf("int f%d(int x) { return x * %d + 1; }\n", i, 1000+i)
	}
	dir := t.TempDir()
	testenv.Must(t, os.Mkdir(filepath.Join(dir, "newlib"), 0o777))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "newlib/f.c"), []byte(library), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.cpp"), []byte("int main(int n, char **) { if (n > 5) throw n; }"), 0o666))
	for _, command := range commands {
		words := strings.Fields(command)
		testenv.RunIn(t, dir, words[0], words[1:]...)
	}
	return explainFile(t, filepath.Join(dir, "out"))
}

func TestExplainOffersNoSettingThatIsInUse(t *testing.T) {
	for _, c := range []struct {
		not      string
		commands []string
	}{
		{"--gc-sections", []string{"g++ a.cpp -O2 -static -ffunction-sections -fdata-sections -Wl,--gc-sections -o out"}},
		{"build with -g", []string{"g++ a.cpp -g -static -o out"}},
		{"-rdynamic", []string{"gcc newlib/f.c -c -O2 -fvisibility=hidden", "g++ a.cpp f.o -fvisibility=hidden -fuse-ld=gold -o out"}},
		{"-Os", []string{"gcc newlib/f.c -c -g -O2", "g++ a.cpp f.o -g -Os -o out"}},
	} {
		result := explainBuild(t, c.commands...)
		var offers string
		for _, f := range result.Findings {
			offers += f.Advice + "\n"
		}
		for _, s := range result.Savings {
			offers += s.Setting + "\n"
		}
		if strings.Contains(offers, c.not) {
			t.Errorf("%q is offered after %q:\n%s", c.not, c.commands, offers)
		}
	}
}

func TestExplainKeepsTheTablesThatBacktracesNeed(t *testing.T) {
	offersUnwind := func(command string) bool {
		return slices.ContainsFunc(explainBuild(t, command).Savings, func(s query.Saving) bool { return s.Topic == query.TopicUnwind })
	}
	testenv.Equal(t, "without backtrace()", offersUnwind("gcc newlib/f.c -O2 -fPIC -shared -o out"), true)
	testenv.Equal(t, "with backtrace()", offersUnwind("gcc newlib/f.c -O2 -fPIC -shared -Wl,-u,backtrace -o out"), false)
}

func TestExplainStripsAMachOLibraryWithAFlag(t *testing.T) {
	result := explainBuild(t, "clang newlib/f.c -c -g --target=x86_64-apple-macos11",
		"ld64.lld f.o -dylib -arch x86_64 -platform_version macos 11 11 -o out")
	testenv.Equal(t, "the largest saving", result.Savings[0].Setting, "strip -x")
}

// lld lists the local symbols of the system's static libraries under the user's last file.
func TestStaticLibrariesAreNotTheUsersCode(t *testing.T) {
	testenv.Tool(t, "ld.lld")
	result := explainBuild(t, "clang++ a.cpp -g -static -fuse-ld=lld -o out")
	var own int64
	for _, f := range result.Findings {
		for _, row := range f.Rows {
			if f.Topic == query.TopicOrigin && row.Name == "your code" {
				own = row.Bytes
			}
		}
	}
	if own == 0 || own > result.Stripped/100 {
		t.Errorf("one line of code has %d of %d bytes", own, result.Stripped)
	}
}
