package rulefile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sample = "# limits\n[[budget]]\nname = 'größe'\n\n[[budget]] # second\nsubtree = ['a::b', \"c\"]\n"

type keys struct {
	Name    Value `toml:"name"`
	MaxSize Value `toml:"max_size"`
	SelectionKeys
}

// read returns the place, name and selectors of each entry.
func read(text string) ([]string, error) {
	entries, err := parse[keys]("f.toml", []byte(text), "budget")
	var all []string
	for _, e := range entries {
		all = append(all, fmt.Sprintf("%s %s %s", e.Where(), e.Text("name", e.Keys.Name), e.Selection(e.Keys.SelectionKeys).Subtrees))
		err = cmp.Or(err, e.Err())
	}
	return all, err
}

func TestAsPeopleSaveIt(t *testing.T) {
	windows := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{sample, "\ufeff" + windows, utf16, strings.TrimSpace(sample)} {
		all, err := read(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if !slices.Equal(all, []string{"f.toml:2 größe []", "f.toml:5  [a::b c]"}) {
			t.Errorf("%q is misread", text)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                                 "f.toml: there is no [[budget]]",
		"[budget]\nname = 'a'":                        "f.toml:1: each entry must start with [[budget]]",
		"[[budget]]\n[[budgets]]":                     "f.toml:2: each entry must start with [[budget]]",
		"[[budget]]\n[budget.more]":                   "f.toml:2: each entry must start with [[budget]]",
		"max_size = 1\n[[budget]]":                    "f.toml:1: max_size must come after",
		"[[budget]]\n\nmax-size = 1":                  "f.toml:3: unknown key max-size; did you mean max_size?",
		"[[budget]]\nname.first = 'a'":                "f.toml:1: name must be text",
		"[[budget]]\nmax_size = 1\nmax_size = 2":      "f.toml:3: ",
		"[[budget]]\nmax_size = 16 KiB":               "put text and sizes in quotes",
		"[[budget]]\nname = “a”":                      "use straight quotes",
		"[[budget]]\ninclude = \"\\d\"":               "single quotes",
		"[[budget]]\nname =\u00a0'a'":                 "f.toml:2: this line has a no-break space",
		"[[budget]]\ninclude = 'a\u00a0b'":            "f.toml:2: include has a no-break space",
		"[[budget]]\nname = 1.5":                      "f.toml:2: name must be text",
		"[[budget]]\nsubtree = []":                    "f.toml:2: subtree is empty",
		"[[budget]]\nsubtree = ['a', 1]":              "f.toml:2: subtree must be text",
		"[[budget]]\nsubtree = 'a::'\n":               "f.toml:2: subtree: selector",
		"[[budget]]\nname = 'a'\ninclude = 'Vec<(T>'": "f.toml:3: include: 'Vec<(T>' is no regular expression",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q fails with %v; want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil && !strings.HasPrefix(err.Error(), "f.toml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
