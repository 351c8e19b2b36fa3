package firefox

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
)

func TestSamplyName(t *testing.T) {
	for s, want := range map[source]string{
		{"/rustc/59807616e/library/core/src/fmt/mod.rs", false}:                 "git:github.com/rust-lang/rust:library/core/src/fmt/mod.rs:59807616e",
		{"/home/me/.cargo/registry/src/index-1a/serde-1.0.2/src/lib.rs", false}: "cargo:index-1a:serde-1.0.2:src/lib.rs",
		{"C:/src/a.c", true}: `C:\src\a.c`,
		{"/src/a.c", true}:   "",
	} {
		if got := s.samplyName(); got != cmp.Or(want, s.path) {
			t.Errorf("%s is called %s", s.path, got)
		}
	}
}

func FuzzAppendString(f *testing.F) {
	f.Add("a<b>\"\\\n\t\x1b\x7f\u202e\xff")
	f.Fuzz(func(t *testing.T, s string) {
		encoded := appendString(nil, s)
		var got string
		if err := json.Unmarshal(encoded, &got); err != nil || got != string([]rune(s)) {
			t.Errorf("%q became %s: %v", s, encoded, err)
		}
		if strings.ContainsAny(string(encoded), "\x1b\x7f\u202e") {
			t.Errorf("a terminal would act on %q", encoded)
		}
	})
}
