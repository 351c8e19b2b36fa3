package dwarf

import (
	"path"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/debuginfo"
)

// A function or variable belongs to the file that defines it, but
// DW_AT_decl_file sometimes names the header that only declares it. GCC keeps
// the position of a declaration that it saw in a system header, and Clang gives
// no position for the definition of a static data member.

func isCFamily(language string) bool {
	return language == "c" || language == "c++" || language == "objective-c" || language == "objective-c++"
}

func isHeader(file string) bool {
	return slices.Contains([]string{"", ".h", ".hh", ".hpp", ".hxx", ".h++"}, strings.ToLower(path.Ext(file)))
}

// movable is a function whose lines may overrule the file of its declaration.
type movable struct {
	function int32
	// prototypeLine is a line of that file that is no sign of a body, or 0. When GCC
	// splits or clones a function, it gives the new entry the line of the declaration.
	prototypeLine int32
}

func (s *scanner) mayMove(function int32, decl *declaration) {
	m := movable{function: function}
	if isOrdinaryC(decl) {
		m.prototypeLine = decl.line
	}
	s.movable = append(s.movable, m)
}

// moveToBodies gives a function the source file that its lines are in, if none
// of them is in the header that declares it. It considers only s.movable.
func (s *scanner) moveToBodies(out *debuginfo.Unit) {
	if len(s.movable) == 0 {
		return
	}
	headers := make([]bool, len(out.Paths))
	names := make([]string, len(out.Paths)) // the paths of one file may still differ
	for i, file := range out.Paths {
		headers[i], names[i] = isHeader(file), path.Base(file)
	}
	type evidence struct {
		open          bool  // the function may still move
		source        int32 // the first source file that it has a line in
		prototypeLine int32
	}
	functions := make([]evidence, len(out.Functions))
	for _, m := range s.movable {
		declared := out.Functions[m.function].Path
		functions[m.function] = evidence{open: declared != none && headers[declared], source: none, prototypeLine: m.prototypeLine}
	}
	noteLine := func(frame, file, line int32) {
		if frame == none || file == none || line == 0 {
			return
		}
		i := out.Frames[frame].Function
		switch e := &functions[i]; {
		case !e.open:
		case names[file] == names[out.Functions[i].Path]:
			e.open = line == e.prototypeLine
		case e.source == none && !headers[file]:
			e.source = file
		}
	}
	for _, frame := range out.Frames {
		noteLine(frame.Parent, frame.CallPath, frame.CallLine)
	}
	for _, run := range out.Runs {
		noteLine(run.Frame, run.Path, run.Line)
	}
	for i, e := range functions {
		if e.open && e.source != none {
			out.Functions[i].Path = e.source
		}
	}
}

// isOrdinaryC reports whether a function is a C function that is neither static
// nor inline, and so is not normally defined in a header.
func isOrdinaryC(decl *declaration) bool {
	return decl.external && !decl.declaredInline && decl.compileUnit != nil && decl.compileUnit.language == "c"
}

// variablePosition returns the file and line that define a variable. Where only
// its declaration has a position, that is the unit's source file and no line.
func (s *scanner) variablePosition(decl *declaration, address uint64) (file, line int32) {
	u := decl.compileUnit
	if !decl.onlyDeclared || u == nil || !isCFamily(u.language) {
		return s.path(decl.file), decl.line
	}
	header, _ := decl.file.unit.lineHeader()
	source := u.root.text(atName)
	// A static or inline variable is defined where it is declared, and looks the same.
	definedOnce := u.language == "c" && decl.external || slices.ContainsFunc(s.job.SymbolsAt(address), isStrong)
	if !definedOnce || source == "" || source == artificial || !isHeader(header.name(decl.file.number)) {
		return s.path(decl.file), decl.line
	}
	return s.addPath(u.resolve(source), nil), 0
}

func isStrong(sym debuginfo.Symbol) bool { return sym.Strong }
