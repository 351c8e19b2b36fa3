package rulefile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/analysis/selection"
)

// Value is the value of a key as the decoder returns it, or nil if the entry lacks the key.
// Several keys take more than one type, such as a size that is a number or text.
type Value = any

// SelectionKeys are the keys that choose bytes. Embed them in the keys of an entry.
type SelectionKeys struct {
	Subtree Value `toml:"subtree"`
	Include Value `toml:"include"`
	Exclude Value `toml:"exclude"`
}

// Checker converts the values of one entry, and keeps the first error.
type Checker struct {
	path      string
	firstLine int
	lines     []string // the entry's text, from its header on
	err       error
}

// Where returns the entry's file and line, as in "sizes.toml:12".
func (c *Checker) Where() string { return fmt.Sprintf("%s:%d", c.path, c.firstLine) }

// Err returns the first error.
func (c *Checker) Err() error { return c.err }

// Failf records an error at a key's line, or at the entry's if it lacks the key.
func (c *Checker) Failf(key, format string, args ...any) {
	if c.err != nil {
		return
	}
	number := c.firstLine
	for i, line := range c.lines {
		if match := keyAndValue.FindStringSubmatch(line); match != nil && match[1] == key {
			number += i
			break
		}
	}
	c.err = fmt.Errorf("%s:%d: %s", c.path, number, fmt.Sprintf(format, args...))
}

// Parse calls parse with a value that is text or a whole number. It returns the zero value for a missing key.
func Parse[T any](c *Checker, key string, value Value, parse func(string) (T, error)) T {
	var result T
	switch value.(type) {
	case nil:
	case string, int64:
		var err error
		if result, err = parse(fmt.Sprint(value)); err != nil {
			c.Failf(key, "%s: %v", key, err)
		}
	default:
		c.Failf(key, "%s must be text in quotes", key)
	}
	return result
}

// Text returns a value's text, or "" for a missing key.
func (c *Checker) Text(key string, value Value) string {
	return Parse(c, key, value, func(text string) (string, error) {
		text = strings.TrimSpace(text)
		if text == "" {
			return "", errors.New("it is empty")
		}
		return text, nil
	})
}

// Bool returns a value that is true or false, or fallback for a missing key.
func (c *Checker) Bool(key string, value Value, fallback bool) bool {
	switch value := value.(type) {
	case nil:
	case bool:
		return value
	default:
		c.Failf(key, "%s must be true or false, without quotes", key)
	}
	return fallback
}

// Selection returns the selectors and regular expressions of an entry.
func (c *Checker) Selection(keys SelectionKeys) selection.Options {
	return selection.Options{
		Subtrees: list(c, "subtree", keys.Subtree, selection.Parse),
		Include:  list(c, "include", keys.Include, selection.Expression),
		Exclude:  list(c, "exclude", keys.Exclude, selection.Expression),
	}
}

// list returns the texts of a value that is one text or an array of them. Each must parse.
func list[T any](c *Checker, key string, value Value, parse func(string) (T, error)) []string {
	if value == nil {
		return nil
	}
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	}
	if len(items) == 0 {
		c.Failf(key, "%s is empty", key)
	}
	var texts []string
	for _, item := range items {
		text, _ := item.(string)
		_, err := parse(text)
		switch {
		case text == "":
			c.Failf(key, "%s must be text in quotes or an array of texts, and not empty", key)
		case strings.ContainsRune(text, noBreakSpace):
			c.Failf(key, "%s has a no-break space, which no name has; type a plain one", key)
		case err != nil:
			c.Failf(key, "%s: %v", key, err)
		}
		texts = append(texts, text)
	}
	return texts
}
