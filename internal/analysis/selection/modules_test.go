package selection_test

import (
	"testing"

	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

func TestSelectorsInAPackage(t *testing.T) {
	for selector, want := range map[string]int64{
		"app.apk":                     255,
		"arm64-v8a":                   4 + 8,
		"arm64":                       0,
		"lib/x86":                     1 + 2,
		`lib\x86\`:                    1 + 2,
		"lib":                         15 + 32,
		"./lib/":                      15,
		"./x86":                       0,
		"libapp.so":                   15,
		"libapp.so/":                  0,
		"libapp":                      15,
		"lib/x86/libapp.so":           1 + 2,
		"x86::draw":                   1,
		"lib::arm64-v8a::libapp::net": 8,
		"app::draw":                   1 + 4,
		"net":                         16,
		"net::send":                   2 + 8,
		"scope:net":                   2 + 8,
		"icon.png":                    16,
		"res::type:.png":              16 + 32,
		"type:binary":                 15,
		"type:[no extension]":         64,
		"type:[package structure]":    128,
		"[zip structure]":             128,
		"[plain files]":               16 + 32 + 64,
	} {
		s, err := selection.Apply(profiletest.Package("1.0"), selection.Options{Subtrees: []string{selector}})
		if s.Total != want || (err != nil) != (want == 0) {
			t.Errorf("%s takes %08b, want %08b: %v", selector, s.Total, want, err)
		}
	}
}
