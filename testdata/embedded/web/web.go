// Package web serves embedded files.
package web

import "embed"

//go:embed static
var static embed.FS

func init() { println("web is ready") }

// Page returns the text of a file.
//
//go:noinline
func Page(name string) string {
	text, _ := static.ReadFile(name)
	return string(text)
}
