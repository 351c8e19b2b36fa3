// Embedded has files in an embed.FS, a string and a byte slice, and a package with an initializer.
package main

import (
	_ "embed"

	"example.com/embedded/web"
)

//go:embed notice.txt
var notice string

//go:embed table.bin
var table []byte

type page string

//go:noinline
func (p page) String() string { return web.Page(string(p)) }

var current interface{ String() string }

func main() {
	current = page("static/index.html")
	println(notice, table[len(current.String())%len(table)])
}
