package folded

import "testing"

func TestFrameName(t *testing.T) {
	for name, want := range map[string]string{
		"RT_RCDATA 3":     "RT_RCDATA_3",
		"version 1.5 ":    "version_1.5",
		"offset -8":       "offset_-8",
		"a 1 2":           "a 1_2",
		"utf8":            "utf8",
		"12":              "12",
		"f(int) const":    "f(int) const",
		"[u8; 4]":         "[u8: 4]",
		"table_[i]":       "table_(i)",
		"#include":        "_#include",
		" ":               "_ ",
		"two\nlines 7":    `two\nlines_7`,
		"no-break\u00a07": "no-break_7",
	} {
		if got := frameName(name); got != want {
			t.Errorf("%q is written as %q, want %q", name, got, want)
		}
	}
}
