package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// manual has the script commands that read pages, which are named from the module's root.
type manual struct{ t *testing.T }

func (m manual) blocks(ts *testscript.TestScript, page, language string) []string {
	blocks := testenv.Blocks(m.t, page, language)
	if len(blocks) == 0 {
		ts.Fatalf("%s has no block of %s", page, language)
	}
	return blocks
}

func (m manual) snippet(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: snippet PAGE LANGUAGE FILE")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(m.blocks(ts, args[0], args[1])[0]), 0o666))
}

func (m manual) follow(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: follow PAGE")
	}
	need(ts, false, []string{"bash"})
	ts.Check(ts.Exec("bash", "-euc", strings.Join(m.blocks(ts, args[0], "sh"), "")))
}

// readAll returns the text of the files that match the patterns, by their names from the module's root.
func readAll(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	root, texts := testenv.Path(t, "."), map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(testenv.Path(t, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[filepath.ToSlash(path[len(root)+1:])] = string(text)
		}
	}
	return texts
}

func TestEachPageIsFollowed(t *testing.T) {
	var scripts strings.Builder
	for _, script := range readAll(t, "internal/testing/e2e/testdata/docs_*.txtar") {
		scripts.WriteString(script)
	}
	for page := range readAll(t, "docs/*.md") {
		runsCommands := slices.ContainsFunc(testenv.Blocks(t, page, "sh"), func(block string) bool { return strings.Contains(block, "binsize-") })
		if runsCommands && !strings.Contains(scripts.String(), "\nfollow "+page+"\n") {
			t.Errorf("no script follows %s", page)
		}
	}
}

var (
	codeText   = regexp.MustCompile("(?ms)^```.*?^```$|`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlugs = regexp.MustCompile(`[^\w -]`)
)

func TestLinks(t *testing.T) {
	pages := readAll(t, "*.md", "docs/*.md")
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(codeText.ReplaceAllString(text, ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), match[1]))
			}
			if _, err := os.Stat(testenv.Path(t, target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
				return strings.ReplaceAll(notInSlugs.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func TestEachFlagIsInTheManual(t *testing.T) {
	var text strings.Builder
	for _, page := range readAll(t, "docs/*.md") {
		text.WriteString(page)
	}
	for _, line := range flagRecord(t) {
		if flag := line[strings.LastIndexByte(line, ' ')+1:]; !strings.Contains(text.String(), flag) && flag != "-h" {
			t.Errorf("no page has %s", line)
		}
	}
}

// TestReadme runs the README's first command, which must print the first block of text there.
func TestReadme(t *testing.T) {
	t.Chdir(testenv.Path(t, "."))
	t.Setenv("COLUMNS", "")
	words := strings.Fields(testenv.Blocks(t, "README.md", "sh")[0])
	got := strings.Fields(testenv.Run(t, words[0], words[1:]...))
	// How far a name is shortened depends on the terminal, but the sizes do not.
	size := regexp.MustCompile(`[\d.]+ k?B\b`)
	sizes := strings.Join(size.FindAllString(strings.Join(got, " "), -1), ", ") + ", "
	var parts []string // a line with three dots stands for any lines
	for part := range strings.SplitSeq(testenv.Blocks(t, "README.md", "text")[0], "\n...\n") {
		parts = append(parts, regexp.QuoteMeta(strings.Join(size.FindAllString(part, -1), ", ")))
	}
	if parts[0] == "" || !regexp.MustCompile("^"+strings.Join(parts, ", (.*, )?")+", ").MatchString(sizes) {
		t.Errorf("the command prints the sizes %s but the README shows %q", sizes, parts)
	}
}
