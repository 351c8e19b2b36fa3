package diff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// TestNamelessAccuracy strips two builds, pairs their functions, and checks the pairs against
// the names. BINSIZE_OLD and BINSIZE_NEW may name two real binaries that have symbols.
func TestNamelessAccuracy(t *testing.T) {
	paths := [2]string{os.Getenv("BINSIZE_OLD"), os.Getenv("BINSIZE_NEW")}
	if paths[0] == "" {
		paths = compileTwoVersions(t)
	}
	var builds [2]*nameless
	var truth [2]map[string]string
	for b, path := range paths {
		stripped := filepath.Join(t.TempDir(), "stripped")
		testenv.Run(t, testenv.Tool(t, "llvm-strip"), "--strip-all", path, "-o", stripped)
		p := extracttest.Profile(t, stripped, attribute.Options{})
		builds[b] = namelessOf(p)
		truth[b] = realNames(p, extracttest.Profile(t, path, attribute.Options{}))
	}
	survives := map[string]bool{}
	for _, name := range truth[1] {
		survives[name] = true
	}

	matches := matchNameless(builds[0], builds[1])
	var pairable, paired, right int64
	for _, s := range builds[0].symbols {
		name, ok := truth[0][s.name]
		if !ok {
			continue
		}
		if survives[name] {
			pairable += s.size
		}
		if partner, ok := matches[s.name]; ok {
			paired += s.size
			if truth[1][partner] == name {
				right += s.size
			}
		}
	}
	precision, recall := float64(right)/float64(paired), float64(right)/float64(pairable)
	t.Logf("%d bytes are paired, %.1f%% of them rightly; that is %.1f%% of the functions that both builds have", paired, 100*precision, 100*recall)
	if !(precision >= 0.95 && recall >= 0.8) {
		t.Error("too few pairs are right")
	}
}

// realNames maps the names of a stripped build's functions to the keys of those that they had.
func realNames(stripped, named *format.Profile) map[string]string {
	type place struct {
		section string
		start   int64
	}
	functions := func(p *format.Profile) map[place]string {
		names := map[place]string{}
		for i, function := range p.Symbols.FunctionID {
			if p.Functions.Kind[function] == format.FunctionCode {
				names[place{p.Sections[p.Symbols.SectionID[i]].Name, p.Symbols.Start[i]}] = p.Text(p.Functions.NameID[function])
			}
		}
		return names
	}
	known, keys := functions(named), map[string]string{}
	for at, name := range functions(stripped) {
		if had, ok := known[at]; ok && !names.IsNameless(had) {
			keys[name] = NameKey(had)
		}
	}
	return keys
}

// compileTwoVersions returns two builds of a random C program. They have their functions in
// different orders. Each has some that the other lacks, and a third of the rest differ.
func compileTwoVersions(t *testing.T) (paths [2]string) {
	const functions = 120
	testenv.Linux(t)
	random := rand.New(rand.NewPCG(1, 2))
	operators := []string{"+", "-", "*", "^", "|", "&", "/", "%"}
	statement := func() string {
		operation := fmt.Sprintf("x = x %s p[%d];", operators[random.IntN(len(operators))], random.IntN(40))
		switch random.IntN(4) {
		case 0:
			return fmt.Sprintf("if (x > %d) %s", random.IntN(999), operation)
		case 1:
			return fmt.Sprintf("x += f%d(p, x);", random.IntN(functions))
		}
		return operation
	}
	var declarations strings.Builder
	var definitions [2][]string
	define := func(b int, name string, body []string) {
		definitions[b] = append(definitions[b], fmt.Sprintf("int %s(volatile int *p, int x) { %s return x; }\n", name, strings.Join(body, " ")))
	}
	for i := range functions {
		body := make([]string, 8+random.IntN(25))
		for n := range body {
			body[n] = statement()
		}
		name := fmt.Sprint("f", i)
		fmt.Fprintf(&declarations, "int %s(volatile int *, int);\n", name)
		define(0, name, body)
		if i%3 == 0 {
			body = append(body[1:], statement(), statement())
		}
		define(1, name, body)
		if i%5 == 0 {
			define(i%2, fmt.Sprint("only", i), []string{statement(), statement(), statement(), statement(), statement()})
		}
	}
	for b, all := range definitions {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		paths[b] = filepath.Join(t.TempDir(), "app")
		source := declarations.String() + strings.Join(all, "") + "int main(void) { return 0; }\n"
		testenv.Must(t, os.WriteFile(paths[b]+".c", []byte(source), 0o600))
		testenv.Run(t, testenv.Tool(t, "gcc"), "-O0", paths[b]+".c", "-o", paths[b])
	}
	return paths
}
