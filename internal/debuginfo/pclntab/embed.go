package pclntab

import (
	"io/fs"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/xref"
	"github.com/binsize/binsize/internal/debuginfo"
)

// fileSystem is the list of files that the compiler writes for an embed.FS.
type fileSystem struct {
	list  chunk
	files []embeddedFile
}

// embeddedFile is a file or a folder of an embed.FS.
type embeddedFile struct {
	entry, path, data chunk
}

// embeddedObjects returns an object for each embedded file, and for each list of them.
func (t *table) embeddedObjects(job *debuginfo.Job, functions []function) []object {
	systems := t.fileSystems()
	if len(systems) == 0 {
		return nil
	}
	var objects []object
	packages := t.embeddingPackages(job, systems, functions)
	for i, system := range systems {
		pkg, prefix := packages[i], "embed:"
		if pkg != "" {
			prefix = symbolPrefix(pkg) + prefix
		}
		objects = append(objects, object{name: prefix + "FS", pkg: pkg, address: system.list.address, size: uint64(len(system.list.data))})
		for _, f := range system.files {
			if len(f.data.data) > 0 {
				path := cursor.String(f.path.data)
				objects = append(objects, object{name: prefix + path, pkg: pkg, file: strings.TrimPrefix(pkg+"/"+path, "/"), address: f.data.address, size: uint64(len(f.data.data))})
			}
		}
	}
	return objects
}

// fileSystems searches the data for lists of embedded files. Each starts with a
// slice that points to the word right after itself. The layout is that of
// WriteEmbed in cmd/compile/internal/staticdata.
func (t *table) fileSystems() []fileSystem {
	var systems []fileSystem
	for i := range t.Sections {
		s := &t.Sections[i]
		if !s.Loaded || s.Pseudo || s.Kind != format.SectionData {
			continue
		}
		for r := t.chunkOf(s).aligned(t.words(1)); uint64(len(r.data)) >= t.words(3); {
			system, ok := t.fileSystemAt(r)
			if ok {
				systems = append(systems, system)
			}
			r = r.from(max(t.words(1), uint64(len(system.list.data))))
		}
	}
	return systems
}

// fileSystemAt reads the list at the start of r, which holds at least three words.
func (t *table) fileSystemAt(r chunk) (fileSystem, bool) {
	const hashSize = 16
	count, capacity := t.Word(r.data[t.words(1):]), t.Word(r.data[t.words(2):])
	entries, entrySize := r.from(t.words(3)), t.words(4)+hashSize
	if count == 0 || count != capacity || count > uint64(len(entries.data))/entrySize || t.word(r.address) != entries.address {
		return fileSystem{}, false
	}
	system := fileSystem{list: r.first(t.words(3) + count*entrySize)}
	for i := range count {
		entry := entries.from(i * entrySize).first(entrySize)
		path, hasPath := t.stringAt(entry.address)
		data, hasData := t.stringAt(entry.address + t.words(2))
		if !hasPath || !hasData || !isEmbeddedPath(cursor.String(path.data)) {
			return fileSystem{list: r.first(t.words(3) + i*entrySize)}, false // so that the search skips what was read
		}
		system.files = append(system.files, embeddedFile{entry, path, data})
	}
	return system, true
}

func isEmbeddedPath(path string) bool {
	const maxLength = 4096
	return len(path) <= maxLength && fs.ValidPath(strings.TrimSuffix(path, "/"))
}

// stringAt returns the bytes of the string whose header is at an address, and reports whether the file has them.
func (m *image) stringAt(address uint64) (chunk, bool) {
	size := m.word(address + m.words(1))
	r := m.at(m.word(address)).first(size)
	return r, uint64(len(r.data)) == size
}

// embeddingPackages returns the package of each file system, or "" where that is unknown.
// It is the package of the list's variable. In a stripped binary that variable has no
// name, and the package is the one whose code uses it, if there is only one.
func (t *table) embeddingPackages(job *debuginfo.Job, systems []fileSystem, functions []function) []string {
	packages := make([]string, len(systems))
	unnamed := map[uint64]int{} // the index in systems, by the address of its variable
	for variable, i := range t.variablesOf(systems) {
		if !job.HasSymbols || t.wasm != nil || len(job.SymbolsAt(variable)) == 0 {
			unnamed[variable] = i
		} else if pkg := packageOf(job.SymbolsAt(variable)[0].Name); packages[i] == "" || pkg < packages[i] {
			packages[i] = pkg
		}
	}
	for i, users := range t.packagesUsing(unnamed, functions) {
		if packages[i] == "" && len(users) == 1 {
			packages[i] = users.winner()
		}
	}
	return packages
}

// variablesOf maps the address of each variable that points to a list to that list's index.
func (t *table) variablesOf(systems []fileSystem) map[uint64]int {
	lists, variables := map[uint64]int{}, map[uint64]int{}
	for i, system := range systems {
		lists[system.list.address] = i
	}
	for i := range t.Sections {
		s := &t.Sections[i]
		if !strings.Contains(s.Permissions, "w") {
			continue
		}
		for r := t.chunkOf(s).aligned(t.words(1)); len(r.data) >= t.PointerSize; r = r.from(t.words(1)) {
			if index, ok := lists[t.word(r.address)]; ok {
				variables[r.address] = index
			}
		}
	}
	return variables
}

// packagesUsing returns, for each value in targets, the packages whose code refers to an address with that value.
func (t *table) packagesUsing(targets map[uint64]int, functions []function) map[int]votes {
	scanner := xref.NewScanner(xref.Target{Set: isa.Lookup(t.Arch), ByteOrder: t.ByteOrder, Fixed: true})
	if len(targets) == 0 {
		return nil
	}
	users := map[int]votes{}
	for i := range functions {
		f := &functions[i]
		result := scanner.Scan(xref.Code{Bytes: t.at(f.address).first(f.room).data, Address: f.address})
		for _, ref := range result.Refs {
			if target, ok := targets[ref.To]; ok {
				vote(users, target, packageOf(t.name(f.name)), 1)
			}
		}
	}
	return users
}
