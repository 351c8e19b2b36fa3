package symsrv

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// layout is a set of ways to name files on a server.
type layout uint8

const (
	layoutPDB        layout = 1 << iota // Microsoft's, for PE
	layoutSSQP                          // Microsoft's Simple Symbol Query Protocol, for ELF and Mach-O
	layoutBreakpad                      // for any format
	layoutMozilla                       // ELF debug files beside Breakpad's
	layoutDebuginfod                    // for ELF

	anyLayout = layoutPDB | layoutSSQP | layoutBreakpad | layoutMozilla | layoutDebuginfod
)

// file is a debug file that servers may have. Its names are slash-separated,
// and no element of one can lead out of a folder.
type file struct {
	layout layout
	label  string   // for progress reports
	names  []string // the first is also its name in the cache
}

// Module is a binary as symbol servers know it. Any of its IDs may be empty.
type Module struct {
	Convention objfile.Convention
	Name       string // of its file
	Soname     string
	PDBName    string
	BuildID    string
	DebugID    string
	CodeID     string
}

// ModuleOf describes a binary whose file has the given name.
func ModuleOf(b *objfile.Binary, name string) Module {
	return Module{
		Convention: b.Links.Convention, Name: name, Soname: b.Links.Soname, PDBName: b.DebugName,
		BuildID: b.BuildID, DebugID: b.DebugID, CodeID: b.CodeID,
	}
}

// debugName returns the name of the module's folder in a store.
func (m Module) debugName() string { return srcpath.Base(cmp.Or(m.PDBName, m.Name)) }

// filesOf returns the debug files of a module, the most detailed first.
func filesOf(m Module) []file {
	files := filesByBuildID(m)
	name := m.debugName()
	if !isPlainName(name) || !isHex(m.DebugID) {
		return files
	}
	if m.Convention == objfile.MicrosoftConvention {
		return append(files, windowsFiles(m, name)...)
	}
	if m.Convention == objfile.GNUConvention {
		files = append(files, file{layoutMozilla, name + ".dbg", keys(name, m.DebugID, name+".dbg.gz")})
	}
	files = append(files, breakpadFile(name, m.DebugID, name))
	if m.Soname != name && isPlainName(m.Soname) { // Google's dump_syms prefers it to the name of the file
		files = append(files, breakpadFile(m.Soname, m.DebugID, m.Soname))
	}
	return files
}

func filesByBuildID(m Module) []file {
	id := m.BuildID
	if !isHex(id) {
		return nil
	}
	label := cmp.Or(m.debugName(), id) + " debug info"
	switch m.Convention {
	case objfile.GNUConvention:
		const ssqpDigits = 40
		padded := id + strings.Repeat("0", max(0, ssqpDigits-len(id)))
		return []file{
			{layoutDebuginfod, label, []string{"buildid/" + id + "/debuginfo"}},
			{layoutSSQP, label, []string{"_.debug/elf-buildid-sym-" + padded + "/_.debug"}},
		}
	case objfile.AppleConvention:
		return []file{{layoutSSQP, label, []string{"_.dwarf/mach-uuid-sym-" + id + "/_.dwarf"}}}
	}
	return nil
}

func windowsFiles(m Module, name string) []file {
	stem := strings.TrimSuffix(name, path.Ext(name))
	if strings.EqualFold(path.Ext(name), ".pdb") {
		var names []string
		for _, leaf := range []string{name, name[:len(name)-1] + "_"} { // the second is a cabinet
			names = append(names, keys(name, m.DebugID, leaf)...)
			// Stores that follow SSQP's conventions have the whole key in lower case.
			names = append(names, strings.ToLower(path.Join(name, m.DebugID, leaf)))
		}
		return []file{{layoutPDB, name, slices.Compact(names)}, breakpadFile(name, m.DebugID, stem)}
	}
	// A binary from MinGW has no PDB. Tools disagree on whether its extension stays.
	symbols := breakpadFile(name, m.DebugID, name)
	ids := []string{m.DebugID}
	if m.BuildID == "" && isHex(m.CodeID) {
		// Mozilla's dump_syms then writes an ID of zeros, and its server knows the file by the code ID.
		ids = append(ids, strings.Repeat("0", 33), m.CodeID)
	}
	for _, id := range ids {
		symbols.names = append(symbols.names, breakpadFile(name, id, stem).names...)
	}
	return []file{symbols}
}

func breakpadFile(folder, id, stem string) file {
	leaf := stem + ".sym"
	return file{layoutBreakpad, leaf, slices.Concat(keys(folder, id, leaf), keys(folder, id, leaf+".gz"))}
}

// keys returns the names of a file in the folder of an ID. Servers differ on the case of the age, which ends the ID.
func keys(folder, id, leaf string) []string {
	return slices.Compact([]string{path.Join(folder, id, leaf), path.Join(folder, strings.ToUpper(id), leaf)})
}

// TwoTierMarker is the file at the top of a store of PDBs that has a further
// level of folders, named for the first two characters of each file.
const TwoTierMarker = "index2.txt"

// inTiers returns the names that files have in a two-tier store.
func inTiers(names []string) []string {
	var tiered []string
	for _, name := range names {
		if tier := string([]rune(name)[:2]); isPlainName(tier) {
			tiered = append(tiered, path.Join(tier, name))
		}
	}
	return tiered
}

// StoreNames returns the slash-separated names under which a folder in
// Microsoft's or Breakpad's layout may have a module's debug files, the usual
// name first. It leaves out those that must be unpacked before use.
func StoreNames(m Module, twoTier bool) []string {
	var names []string
	for _, f := range filesOf(m) {
		switch {
		case f.layout == layoutPDB && twoTier:
			names = slices.Concat(names, inTiers(f.names), f.names)
		case f.layout == layoutPDB, f.layout == layoutBreakpad:
			names = append(names, f.names...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_") })
}

func isHex(id string) bool {
	return id != "" && len(id) <= 128 && strings.Trim(id, "0123456789abcdefABCDEF") == ""
}

// isPlainName reports whether a name from a binary is one ordinary path element.
func isPlainName(name string) bool {
	return len(name) <= 240 && utf8.ValidString(name) && filepath.IsLocal(name) &&
		strings.Trim(name, ". ") != "" && // Windows drops both from the end
		!strings.ContainsAny(name, `/\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// escaped returns the elements of a name as a URL has them.
func escaped(name string) []string {
	elements := strings.Split(name, "/")
	for i, element := range elements {
		// Object stores read a plus sign as a space, and libstdc++ has two.
		elements[i] = strings.ReplaceAll(url.PathEscape(element), "+", "%2B")
	}
	return elements
}
