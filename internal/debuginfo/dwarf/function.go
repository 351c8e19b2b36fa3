package dwarf

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/debuginfo"
)

// maxHops bounds a chain of references, which in a damaged file may be a cycle.
const maxHops = 32

var errHops = fmt.Errorf(".debug_info has references that form a cycle, or a chain beyond the limit of %d", maxHops)

// inlineDeclared is the bit that DW_INL_declared_inlined and DW_INL_declared_not_inlined share.
const inlineDeclared = 2

// declaration combines the entries that describe one function or variable. They form
// a chain through DW_AT_abstract_origin and DW_AT_specification.
type declaration struct {
	name, linkageName string
	file              fileRef
	line              int32
	external          bool
	declaredInline    bool
	// onlyDeclared is set if file and line are those of a declaration that is not the definition.
	onlyDeclared bool
	// compileUnit is the last in the chain that is not one of dwz's partial units, or nil.
	compileUnit *unit
	typ         ref
	// root is the end of the chain. Its parents are the enclosing namespaces and classes.
	root ref
}

// read follows the chain from an entry. An attribute of an earlier entry overrides that of a later one.
func (d *declaration) read(r ref) {
	*d = declaration{}
	var e entry
	for hops := 0; e.load(r); hops++ {
		if hops == maxHops {
			r.unit.file.warn(errHops)
			return
		}
		d.root = r
		if r.unit.root.tag == tagCompileUnit {
			d.compileUnit = r.unit
		}
		if d.name == "" {
			d.name = e.text(atName)
		}
		if d.linkageName == "" {
			d.linkageName = e.text(atLinkageName)
		}
		if d.file.unit == nil && e.has.has(atDeclFile) {
			d.file = e.declFile()
			d.onlyDeclared = d.line == 0 && e.number(atDeclaration) != 0
		}
		if d.typ.unit == nil && e.tag != tagSubprogram {
			d.typ = e.follow(atType)
		}
		d.line = cmp.Or(d.line, int32(e.number(atDeclLine)))
		d.external = d.external || e.number(atExternal) != 0
		d.declaredInline = d.declaredInline || e.number(atInline)&inlineDeclared != 0
		r = e.follow(atOrigin)
	}
	if d.name != "" && isStackDecorated(d.linkageName) {
		d.linkageName = ""
	}
}

// isStackDecorated reports whether a linkage name is a C name with the size of
// its arguments, as in "f@8". Clang adds the underscore of 32-bit Windows to such
// a name and GCC does not, so it cannot be undone without the plain name.
func isStackDecorated(linkageName string) bool {
	bare := strings.TrimRight(linkageName, "0123456789")
	if bare == linkageName || !strings.HasSuffix(bare, "@") {
		return false
	}
	name := strings.TrimLeft(bare, "\x01@")
	for _, mangled := range []string{"_Z", "__Z", "_R", "__R", "?"} {
		if strings.HasPrefix(name, mangled) {
			return false
		}
	}
	return true
}

func (e *entry) declFile() fileRef {
	return fileRef{unit: e.unit, number: e.number(atDeclFile)}
}

// outermost adds the frame of a function whose code starts with entry.
func (s *scanner) outermost(decl *declaration, entry debuginfo.Extent) int32 {
	path := s.path(decl.file)
	if s.linkTime {
		s.noteSpelling(decl, path, entry)
	}
	if path == none {
		if seq := s.lines.find(entry, decl.line); seq != nil {
			path = s.lines.rowAt(seq, entry.Lo).Path
		}
	}
	function := s.addFunction(decl, path)
	if unnamed := s.unnamed[function]; unnamed != nil && unnamed.linkageName == "" {
		unnamed.linkageName = s.symbolFor(decl, entry.Lo)
	}
	if s.unit.language == "rust" && decl.linkageName != "" && strings.HasSuffix(decl.name, ">") {
		if open := strings.IndexByte(decl.name, '<'); open > 0 {
			s.builder.Instance(debuginfo.Instance{Function: function, Line: decl.line, Arguments: decl.name[open:]})
		}
	}
	if isCFamily(s.unit.language) && (decl.external || decl.file.unit == nil) {
		s.mayMove(function, decl)
	}
	frame := s.builder.Outermost(function)
	s.noteOrigin(frame, decl)
	return frame
}

// inlinedFunction returns the builder's index for the function that e is a call of.
func (s *scanner) inlinedFunction(e *entry) int32 {
	origin := e.ref()
	if e.has.has(atOrigin) {
		origin = e.follow(atOrigin)
	}
	function, ok := s.functions[origin]
	if !ok {
		var decl declaration
		decl.read(origin)
		function = s.addFunction(&decl, s.path(decl.file))
		s.functions[origin] = function
		// GCC lets the caller's lines stray into small inlined calls, so they alone prove little.
		if isOrdinaryC(&decl) {
			s.mayMove(function, &decl)
		}
	}
	return function
}

func (s *scanner) addFunction(decl *declaration, path int32) int32 {
	if decl.linkageName != "" {
		return s.builder.Function(debuginfo.Function{Name: decl.linkageName, Path: path})
	}
	// GCC gives no linkage name to a function that is local to its unit. All its copies
	// share one Function, named last, so that inlined copies get the name of the symbol.
	function, ok := s.functions[decl.root]
	if !ok || decl.root.unit == nil {
		// GCC records the file of a lambda only on its closure class.
		var class entry
		if path == none && decl.root.unit != nil && class.load(parent(decl.root)) && class.has.has(atDeclFile) {
			path = s.path(class.declFile())
		}
		function = s.builder.Function(debuginfo.Function{Path: path})
		s.functions[decl.root], s.unnamed[function] = function, new(*decl)
	}
	return function
}

// symbolFor returns the name of the symbol at an address if it is
// mangled, or if the declaration has no name. Otherwise it returns "".
func (s *scanner) symbolFor(decl *declaration, address uint64) string {
	symbols := s.job.SymbolsAt(address)
	for _, sym := range symbols {
		if decl.name == "" || isMangled(sym.Name) && (len(symbols) == 1 || decl.matches(sym.Name)) {
			return sym.Name
		}
	}
	return ""
}

// nameFunctions names the functions that had no linkage name.
func (s *scanner) nameFunctions(out *debuginfo.Unit) {
	for i := range out.Functions {
		if decl := s.unnamed[int32(i)]; decl != nil {
			out.Functions[i].Name = s.name(decl)
		}
	}
}

func (s *scanner) name(decl *declaration) string {
	switch {
	case decl.linkageName != "":
		return decl.linkageName
	case decl.name == "":
		return "(unnamed)"
	}
	// Units that dwz made have no language.
	return s.namer.qualify(decl, cmp.Or(decl.root.unit.language, s.unit.language))
}
