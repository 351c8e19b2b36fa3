package lookup

import (
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
)

// InputError reports an input that names nothing, or an address that is ambiguous.
type InputError struct {
	Input    string
	Modules  []string // the modules or library members that have the address, if there are several
	Sections []string // likewise the sections of one object file
}

func (e *InputError) Error() string {
	switch {
	case len(e.Modules) > 0:
		return fmt.Sprintf("%s is in several modules: %s", e.Input, shortList(e.Modules))
	case len(e.Sections) > 0:
		return fmt.Sprintf("%s is in several sections: %s", e.Input, shortList(e.Sections))
	}
	const longest = 200
	return fmt.Sprintf("%.*q is neither a hexadecimal address nor a symbol or module of this profile", longest, e.Input)
}

// shortList joins the first few names, quoted for a shell.
func shortList(names []string) string {
	const most = 8
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, escape.Shell(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
