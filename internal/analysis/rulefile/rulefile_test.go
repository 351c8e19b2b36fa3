package rulefile

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sample = "# limits\n[[budget]]\nname = 'größe'\n\n[[budget]] # second\nsubtree = ['a::b', \"c\"]\n"

func read(text string) ([]*Rule, error) {
	all, err := parse("f.toml", []byte(text), "budget", []string{"name", "max_size", "subtree", "include"})
	for _, rule := range all {
		rule.Text("name")
		if rule.Selection(); err == nil {
			err = rule.Err()
		}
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
		if len(all) != 2 || all[0].Text("name") != "größe" || all[1].Where != "f.toml:5" || len(all[1].Selection().Subtrees) != 2 {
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
		"[[budget]]\nname.first = 'a'":                "f.toml:2: unknown key name.first",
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
