package escape

import "testing"

func TestTerminal(t *testing.T) {
	for text, want := range map[string]string{
		`größe<T>"\`: `größe<T>"\`, "a\x1b[2Jb": `a\x1b[2Jb`, "a\nb\r": `a\nb\r`, "\u009b\u202e\xff": `\u009b\u202e\xff`,
	} {
		if got := Terminal(text); got != want {
			t.Errorf("Terminal(%q) = %s, want %s", text, got, want)
		}
	}
}
