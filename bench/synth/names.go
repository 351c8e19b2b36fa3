package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
)

// area is a source folder and its namespace.
type area struct{ dir, namespace string }

// areas repeat in proportion to their share of the binary.
var areas = []area{
	{"dom/base", "dom"}, {"js/src/jit", "jit"}, {"layout/generic", "layout"}, {"gfx/layers", "layers"},
	{"dom/media", "dom"}, {"netwerk/protocol", "net"}, {"ipc/glue", "ipc"}, {"js/src/vm", "js"},
	{"dom/bindings", "dom"}, {"gfx/2d", "gfx"}, {"toolkit/components", "toolkit"}, {"layout/style", "css"},
	{"dom/html", "dom"}, {"xpcom/threads", "xpcom"}, {"accessible/base", "a11y"}, {"widget/windows", "widget"},
}

var words = strings.Fields(`Id Io Gl Tab Key Box Row Map Set Get Run Add Url Net Node Text Font Rule Task Port
	Load Init Sync View Drag Item List Frame Style Layer Event Media Cache Timer Paint Query Range Shape Image
	Audio Buffer Stream Script Window Socket Loader Parser Scroll Update Notify Create Remove Worker Element
	Channel Context Decoder Request Texture Surface Storage Manager Resolve Promise Document Listener Observer
	Dispatch Callback Viewport Selector Animation Transform Attribute Principal Container Compositor Controller`)

// A placeholder is this mark, three digits, and underscores up to its length.
// Each copy of an object has other names of the same length in their place.
const mark = "Zq9"

// placeholders are those of one unit, by number.
type placeholders []string

func (p *placeholders) add(length int) string {
	name := fmt.Sprintf("%s%03d", mark, len(*p))
	*p = append(*p, name+strings.Repeat("_", length-len(name)))
	return (*p)[len(*p)-1]
}

// namer makes up names, and never the same one twice for a class.
type namer struct {
	rand *rand.Rand
	used map[string]bool
}

func (n *namer) name(length int) string {
	for {
		var name string
		for len(name) < length {
			name += words[n.rand.IntN(len(words))]
		}
		if len(name) == length {
			return name
		}
	}
}

// rename returns names for one copy of a unit.
func (n *namer) rename(u *unit) []string {
	names := make([]string, len(u.names))
	local := map[string]bool{}
	for i, placeholder := range u.names {
		used := local
		if i < firstMember {
			used = n.used
		}
		for names[i] == "" || used[names[i]] || local[names[i]] {
			names[i] = n.name(len(placeholder))
		}
		used[names[i]], local[names[i]] = true, true
	}
	return names
}

// patch returns a copy of an object file with names in place of its placeholders.
func (u *unit) patch(object []byte, names []string) []byte {
	object = bytes.Clone(object)
	for rest := object; ; rest = rest[1:] {
		at := bytes.Index(rest, []byte(mark))
		if at < 0 || at+6 > len(rest) {
			return object
		}
		rest = rest[at:]
		i := int(rest[3]-'0')*100 + int(rest[4]-'0')*10 + int(rest[5]-'0')
		if i < len(names) && bytes.HasPrefix(rest, []byte(u.names[i])) {
			copy(rest, names[i])
		}
	}
}
