package testenv

import (
	"os"
	"regexp"
	"testing"
)

// Blocks returns the fenced code blocks of one language in a page below the module's root.
func Blocks(t testing.TB, page, language string) []string {
	t.Helper()
	text, err := os.ReadFile(Path(t, page))
	if err != nil {
		t.Fatal(err)
	}
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllSubmatch(text, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}
