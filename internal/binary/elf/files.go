package elf

import "debug/elf"

// fileTracker follows a symbol table, to tell which source file each local symbol is from.
//
// A file's symbols follow its STT_FILE symbol, but so may those of other files. Objects in Debian's
// static libraries have no such symbol, and only GNU ld makes one up for them. Linkers also make
// hidden global symbols local. lld puts those after the true locals of their object, or at the end
// if it has none, and gold puts them all at the end.
type fileTracker struct {
	// isProgram says that no version script has made global symbols local without hiding them.
	isProgram bool

	file        string
	afterHidden bool // within the symbols that follow the last STT_FILE symbol
}

func (e *reader) fileTracker() *fileTracker {
	tags, _ := e.dynamicSection()
	isPIE := elf.DynFlag1(tags[elf.DT_FLAGS_1])&elf.DF_1_PIE != 0
	return &fileTracker{isProgram: e.file.Type == elf.ET_EXEC || isPIE}
}

// lastFile is the source of crtend.o, which a compiler passes to the linker after all that has local symbols.
const lastFile = "crtstuff.c"

// next takes the table's next symbol, and returns its file, or "" if that is unknown.
func (t *fileTracker) next(s symbolEntry, name string) string {
	switch {
	case !s.local:
		return ""
	case s.kind == elf.STT_FILE:
		t.file, t.afterHidden = name, false
		if name == "go.go" { // the Go linker's name for all of a program
			t.file = ""
		}
	case s.hidden && t.file == lastFile:
		t.file = ""
	case s.hidden:
		t.afterHidden = true
	case t.afterHidden && t.isProgram: // another object has started
		t.file = ""
	}
	return t.file
}
