package pe

import (
	"debug/pe"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// addRoots records what the loader, the C runtime or other modules use.
func (p *imageFile) addRoots(graph *objfile.Graph) {
	add := func(kind format.RootKind, rva uint32) {
		if rva != 0 && p.partOf(rva) != format.None {
			graph.AddRoot(kind, p.target(p.hybrid.redirected(rva)), 0)
		}
	}
	add(format.RootEntry, p.entry)
	for _, directory := range p.exportDirectories() {
		e, _ := p.exports(directory) // exportMetadata reports the error
		if e == nil {
			continue
		}
		for _, rva := range e.addresses {
			if !e.forwards(rva) {
				add(format.RootExport, rva)
			}
		}
	}
	for _, callback := range p.threadCallbacks() {
		add(format.RootThreadCallback, callback)
	}
	for _, index := range []int{pe.IMAGE_DIRECTORY_ENTRY_TLS, pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG} {
		if c := p.directory(index); c.Len() > 0 {
			graph.AddRoot(format.RootRuntime, objfile.At(p.address(p.directories[index].VirtualAddress)), uint64(c.Len()))
		}
	}
	for _, group := range p.inputGroups() {
		if kind, ok := functionListKind(group.name); ok && group.size > 0 {
			graph.AddRoot(kind, objfile.At(p.address(group.rva)), uint64(group.size))
		}
	}
}

// target returns the place that an RVA points to. On 32-bit Arm, bit 0 of a code address selects Thumb.
func (p *imageFile) target(rva uint32) objfile.Place {
	if part := p.partOf(rva); p.machine == pe.IMAGE_FILE_MACHINE_ARMNT && part != format.None && p.bin.Sections[part].Kind == format.SectionCode {
		rva &^= 1
	}
	return objfile.At(p.address(rva))
}

// threadCallbacks returns the RVAs of the functions that run when a thread starts or ends ("The .tls Section").
func (p *imageFile) threadCallbacks() []uint32 {
	word := p.bin.PointerSize
	directory := p.directory(pe.IMAGE_DIRECTORY_ENTRY_TLS)
	directory.Skip(3 * uint64(word)) // the start and the end of the data, and the index
	list := directory.Uint(word)
	if list == 0 {
		return nil
	}
	var callbacks []uint32
	c := p.at(uint32(list - p.bin.BaseAddress))
	for address := c.Uint(word); address != 0; address = c.Uint(word) {
		callbacks = append(callbacks, uint32(address-p.bin.BaseAddress))
	}
	return callbacks
}

// inputGroup is the run of input sections that have one name, such as .CRT$XCU.
type inputGroup struct {
	name      string
	rva, size uint32
}

// inputGroups returns the sections, and the finer groups that Microsoft's linker lists in the debug directory.
func (p *imageFile) inputGroups() []inputGroup {
	const groupList = 13 // IMAGE_DEBUG_TYPE_POGO
	var groups []inputGroup
	for i := range p.sections {
		s := &p.sections[i]
		groups = append(groups, inputGroup{s.Name, s.header.VirtualAddress, uint32(s.Size)})
	}
	entries := p.debugEntries()
	i := slices.IndexFunc(entries, func(e debugEntry) bool { return e.kind == groupList })
	if i < 0 {
		return groups
	}
	c := cursor.Little(entries[i].data)
	for c.Skip(4); c.Len() > 0; c.Align(4) { // a signature comes first
		group := inputGroup{rva: c.U32(), size: c.U32(), name: c.CString()}
		if c.Err() == nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// functionListKind recognises the C runtime's lists of functions that run before or after main.
func functionListKind(section string) (format.RootKind, bool) {
	switch {
	case strings.HasPrefix(section, ".CRT$XP"), strings.HasPrefix(section, ".CRT$XT"), strings.HasPrefix(section, ".dtors"):
		return format.RootFinalizer, true
	case isGroup(section, ".CRT"), strings.HasPrefix(section, ".ctors"):
		return format.RootInitializer, true
	}
	return 0, false
}

// addUnwindReferences leads each function to its exception handler, to what the handler's data names, and to the fragments that continue it.
func (p *imageFile) addUnwindReferences(graph *objfile.Graph) {
	handlers := handlerReader{imageFile: p, budget: len(p.bin.Data)}
	for f := range p.functions() {
		if f.info == 0 {
			continue
		}
		info := f.form.readInfo(p.at(f.info))
		if info.handlerRVA != 0 {
			graph.AddReference(format.ReferenceException, p.target(f.begin), p.target(info.handlerRVA))
			for _, rva := range handlers.read(info.offset + info.size) {
				graph.AddReference(format.ReferenceException, p.target(f.begin), p.target(rva))
			}
		}
		if info.parent != 0 {
			graph.AddReference(format.ReferenceException, p.target(info.parent), p.target(f.begin))
		}
	}
}

// addRoots records the external symbols, and the lists of functions that run before or after main.
func (o *objectFile) addRoots(graph *objfile.Graph) {
	for _, s := range o.tableSymbols() {
		if !s.Local {
			graph.AddRoot(format.RootExport, objfile.At(s.Address), 0)
		}
	}
	for i := range o.sections {
		s := &o.sections[i]
		if kind, ok := functionListKind(s.Name); ok && s.Loaded && s.Size > 0 {
			graph.AddRoot(kind, objfile.At(s.Address), uint64(s.Size))
		}
	}
}
