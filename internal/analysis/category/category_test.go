package category

import (
	"os"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// read reads a file with one line for each key. A key "name" starts a rule.
func read(t *testing.T, keys ...string) (*Set, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	text := strings.ReplaceAll(strings.Join(keys, "\n"), "name =", "[[category]]\nname =")
	testenv.Must(t, os.WriteFile("c.toml", []byte(text), 0o600))
	return Read("c.toml")
}

// bytesByCategory classifies profiletest.Small, whose comment gives the sizes.
func bytesByCategory(s *Set, inlined bool) map[string]int64 {
	p := profiletest.Small()
	bytes := map[string]int64{}
	for i, id := range s.Classify(selection.NewIndex(p, inlined)).OfRange {
		name := group.Other
		if id != format.None {
			name = s.Names[id]
		}
		bytes[name] += p.Ranges.Size[i]
	}
	return bytes
}

func TestTheFirstRuleWins(t *testing.T) {
	s, err := read(t,
		"name = 'Tables'", "subtree = 'geo::table'",
		"name = 'Geometry'", "subtree = 'scope:geo'", "exclude = 'square'",
		"name = 'Tables'", "subtree = ['section:.eh_frame', 'section:.data']", "include = ['^main$', 'counter']",
	)
	testenv.Must(t, err)
	testenv.Equal(t, "outermost", bytesByCategory(s, false), map[string]int64{"Tables": 128 + 24 + 16, "Geometry": 80, group.Other: 752})
	testenv.Equal(t, "inlined", bytesByCategory(s, true), map[string]int64{"Tables": 128 + 24 + 16, "Geometry": 100, group.Other: 732})
	testenv.Equal(t, "warnings", len(s.Warnings()), 0)
}

func TestWarnings(t *testing.T) {
	s, err := read(t,
		"name = 'Code'", "subtree = ['section:.text', 'gone']", "exclude = 'lost'",
		"name = 'Square'", "include = 'square'",
		"name = 'Sound'", "subtree = 'sound'",
		"name = 'Video'", "subtree = 'video'", "allow_empty = true",
	)
	testenv.Must(t, err)
	testenv.Equal(t, "warnings before any profile", len(s.Warnings()), 0)
	bytesByCategory(s, false)
	testenv.Equal(t, "warnings", s.Warnings(), []string{
		"c.toml:1: category Code: gone matches nothing",
		"c.toml:1: category Code: exclude lost matches nothing",
		"c.toml:5: category Square: earlier rules take all that this one matches",
		"c.toml:8: category Sound: this rule matches nothing",
	})
}

func TestColors(t *testing.T) {
	s, err := read(t, "name = 'A'", "name = 'B'", "color = 'Blue'", "name = 'C'")
	testenv.Must(t, err)
	testenv.Equal(t, "colors", s.Colors, []string{"orange", "blue", "green"})
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"[[category]]\nsubtree = 'a'":     "c.toml:1: this category has no name",
		"name = '[other]'":                "c.toml:2: the name [other] is reserved",
		"name = 'A'\ncolor = 'pink'":      `c.toml:3: no color is called "pink"`,
		"name = 'A'\nallow_empty = 'yes'": "c.toml:3: allow_empty must be true or false",
	} {
		if _, err := read(t, text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: the error is %v, want %s", text, err, want)
		}
	}
}
