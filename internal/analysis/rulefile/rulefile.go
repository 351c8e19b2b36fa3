// Package rulefile reads the TOML files that hold categories and budgets: a list
// of tables with one name and a few known keys. It refuses all else, and each
// error names the file and the line.
package rulefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/suggest"
)

// noBreakSpace comes with text that is copied from a web page, and cannot be seen.
const noBreakSpace = '\u00a0'

// Rule is one table of a file. It keeps the first error in reading its values.
type Rule struct {
	Where  string // file and line, as in "sizes.toml:12"
	values map[string]value
	err    error
}

type value struct {
	where string
	data  any
}

// Read returns the [[table]] entries of a file, of which there must be one.
// Beside keys, each may have those that [Rule.Selection] reads.
func Read(path, table string, keys ...string) ([]*Rule, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data, table, append(keys, "subtree", "include", "exclude"))
}

func parse(path string, data []byte, table string, keys []string) ([]*Rule, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var document map[string]any
	if err := toml.Unmarshal(data, &document); err != nil {
		return nil, syntaxError(path, data, err)
	}
	// The decoder has the values, and only the parser has their lines.
	tables, _ := document[table].([]any)
	var rules []*Rule
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		node := parser.Expression()
		name, line := keyOf(&parser, node)
		where := fmt.Sprintf("%s:%d", path, line)
		switch {
		case node.Kind == unstable.ArrayTable && name == table:
			rules = append(rules, &Rule{Where: where, values: map[string]value{}})
		case node.Kind != unstable.KeyValue:
			return nil, fmt.Errorf("%s: each entry must start with [[%s]]", where, table)
		case len(rules) == 0:
			return nil, fmt.Errorf("%s: %s must come after a [[%s]] line", where, name, table)
		case !slices.Contains(keys, name):
			hint := cmp.Or(suggest.DidYouMean(name, keys), "; the keys are "+strings.Join(keys, ", "))
			return nil, fmt.Errorf("%s: unknown key %s%s", where, name, hint)
		default:
			values, _ := tables[len(rules)-1].(map[string]any)
			rules[len(rules)-1].values[name] = value{where, values[name]}
		}
	}
	if len(rules) == 0 {
		return nil, fmt.Errorf("%s: there is no [[%s]] in it", path, table)
	}
	return rules, nil
}

func keyOf(parser *unstable.Parser, node *unstable.Node) (name string, line int) {
	var parts []string
	for key := node.Key(); key.Next(); {
		parts = append(parts, string(key.Node().Data))
		line = parser.Shape(key.Node().Raw).Start.Line
	}
	return strings.Join(parts, "."), line
}

func syntaxError(path string, data []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", path, message)
	}
	line, _ := decode.Position()
	if lines := bytes.Split(data, []byte("\n")); 0 < line && line <= len(lines) {
		_, text, _ := strings.Cut(string(lines[line-1]), "=")
		switch text = strings.TrimSpace(text); {
		case bytes.ContainsRune(lines[line-1], noBreakSpace):
			message = "this line has a no-break space; type a plain one"
		case strings.HasPrefix(text, "“") || strings.HasPrefix(text, "‘"):
			message += `; use straight quotes, " or '`
		case strings.Contains(message, "escape"):
			message += "; put text with backslashes in single quotes"
		case text != "" && !strings.ContainsAny(text, `"'[`) && !strings.Contains(message, "already"):
			message += `; put text and sizes in quotes, as in "16 KiB"`
		}
	}
	return fmt.Errorf("%s:%d: %s", path, line, message)
}

// Err returns the first error that reading the rule's values met.
func (r *Rule) Err() error { return r.err }

// Failf records an error at a key's line, or at the rule's if it lacks the key.
func (r *Rule) Failf(key, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %s", cmp.Or(r.values[key].where, r.Where), fmt.Sprintf(format, args...))
	}
}

// Parse calls set with a key's text or whole number, if the rule has the key.
func (r *Rule) Parse(key string, set func(string) error) {
	switch v := r.values[key].data.(type) {
	case nil:
	case string, int64:
		if err := set(fmt.Sprint(v)); err != nil {
			r.Failf(key, "%s: %v", key, err)
		}
	default:
		r.Failf(key, "%s must be text in quotes", key)
	}
}

// Text returns a key's text, or "" if the rule lacks the key.
func (r *Rule) Text(key string) (text string) {
	r.Parse(key, func(s string) error {
		if text = strings.TrimSpace(s); text == "" {
			return errors.New("it is empty")
		}
		return nil
	})
	return text
}

// Bool returns a key's value, or fallback if the rule lacks the key.
func (r *Rule) Bool(key string, fallback bool) bool {
	switch v := r.values[key].data.(type) {
	case nil:
	case bool:
		return v
	default:
		r.Failf(key, "%s must be true or false, without quotes", key)
	}
	return fallback
}

// list returns a key's texts, given as one or as an array, that pass a check.
func (r *Rule) list(key string, check func(string) error) (texts []string) {
	data := r.values[key].data
	if data == nil {
		return nil
	}
	items, ok := data.([]any)
	if !ok {
		items = []any{data}
	}
	if len(items) == 0 {
		r.Failf(key, "%s is empty", key)
	}
	for _, item := range items {
		text, _ := item.(string)
		switch err := check(text); {
		case text == "":
			r.Failf(key, "%s must be text in quotes, or an array of such, and not empty", key)
		case strings.ContainsRune(text, noBreakSpace):
			r.Failf(key, "%s has a no-break space, which no name has; type a plain one", key)
		case err != nil:
			r.Failf(key, "%s: %v", key, err)
		}
		texts = append(texts, text)
	}
	return texts
}

// Selection reads the keys subtree, include and exclude, which mean what the flags do.
func (r *Rule) Selection() selection.Options {
	selector := func(text string) error {
		_, err := selection.Parse(text)
		return err
	}
	expression := func(text string) error {
		_, err := selection.Expression(text)
		return err
	}
	return selection.Options{
		Subtrees: r.list("subtree", selector),
		Include:  r.list("include", expression),
		Exclude:  r.list("exclude", expression),
	}
}
