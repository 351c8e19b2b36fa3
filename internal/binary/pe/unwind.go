package pe

import (
	"cmp"
	"debug/pe"
	"iter"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// functionEntry is an entry of .pdata, as Microsoft's pages on exception handling
// for x64, ARM64 and ARM define it.
type functionEntry struct {
	offset, size  int64 // of the entry in the file
	begin, length uint32
	info          uint32 // RVA of its unwind info in .xdata, or 0 if the entry holds all
	form          unwindForm
	fragment      bool // continues a function that starts elsewhere
}

// unwindInfo is a record of .xdata.
type unwindInfo struct {
	offset, size int64 // size is 0 if it is unreadable
	handler      bool  // data of unstated size follows, for the language's exception handler
	handlerRVA   uint32
	parent       uint32 // RVA of the function or fragment that it continues, or 0
	length       uint32
	chained      uint32 // RVA of the unwind info that it continues, or 0
}

// unwindForm is the machine whose layout an unwind table has. A hybrid image has tables of two forms.
type unwindForm uint16

const (
	x64Unwind   unwindForm = pe.IMAGE_FILE_MACHINE_AMD64
	armUnwind   unwindForm = pe.IMAGE_FILE_MACHINE_ARMNT
	arm64Unwind unwindForm = pe.IMAGE_FILE_MACHINE_ARM64
)

// entrySize returns the size of an entry of .pdata.
func (form unwindForm) entrySize() int {
	if form == x64Unwind {
		return 12
	}
	return 8
}

// functions yields the entries of the exception table, and of a hybrid image's second one.
func (p *imageFile) functions() iter.Seq[functionEntry] {
	return func(yield func(functionEntry) bool) {
		if p.eachFunction(p.directories[pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION], unwindForm(p.machine), yield) {
			p.eachFunction(p.hybrid.functions, p.hybrid.form, yield)
		}
	}
}

// eachFunction yields the entries of one table. It returns false if yield does.
func (p *imageFile) eachFunction(table pe.DataDirectory, form unwindForm, yield func(functionEntry) bool) bool {
	size := form.entrySize()
	for c := p.table(table); c.Len() >= size; {
		offset, entry := c.Pos(), c.Bytes(uint64(size))
		var f functionEntry
		switch form {
		case x64Unwind:
			f = p.x64Function(entry)
		case armUnwind, arm64Unwind:
			f = p.armFunction(entry, form)
		}
		f.offset, f.size, f.form = int64(offset), int64(size), form
		if f.begin != 0 && !yield(f) { // incremental links leave empty entries
			return false
		}
	}
	return true
}

func (p *imageFile) x64Function(entry []byte) functionEntry {
	order := p.bin.ByteOrder
	begin, end, info := order.Uint32(entry), order.Uint32(entry[4:]), order.Uint32(entry[8:])
	f := functionEntry{begin: begin, length: max(begin, end) - begin}
	if info&1 != 0 { // refers to another entry instead
		f.fragment = true
	} else {
		f.info, f.fragment = info, x64Unwind.readInfo(p.at(info)).chained != 0
	}
	return f
}

func (p *imageFile) armFunction(entry []byte, form unwindForm) functionEntry {
	const packedFragment = 2
	begin, word := p.bin.ByteOrder.Uint32(entry)&^1, p.bin.ByteOrder.Uint32(entry[4:])
	if word&3 == 0 {
		return functionEntry{begin: begin, length: form.readInfo(p.at(word)).length, info: word}
	}
	return functionEntry{begin: begin, length: (word >> 2 & 0x7ff) * form.instructionUnit(), fragment: word&3 == packedFragment}
}

// instructionUnit is how many bytes the unit of an ARM function's length has.
func (form unwindForm) instructionUnit() uint32 {
	if form == armUnwind {
		return 2
	}
	return 4
}

// readInfo reads the record of .xdata at c.
func (form unwindForm) readInfo(c cursor.Cursor) unwindInfo {
	info := unwindInfo{offset: int64(c.Pos())}
	header := c.U32()
	if form == x64Unwind {
		const handlerFlags, chainFlag = 3 << 3, 4 << 3
		codes := header >> 16 & 0xff
		c.Skip(uint64(codes+codes&1) * 2)
		if header&chainFlag != 0 {
			info.parent = c.U32()
			c.Skip(4)
			info.chained = c.U32()
		} else {
			info.handler = header&handlerFlags != 0
		}
	} else {
		const handlerFlag, singleEpilogFlag = 1 << 20, 1 << 21
		epilogs, words := header>>22&31, header>>27
		if form == armUnwind {
			epilogs, words = header>>23&31, header>>28
		}
		if epilogs == 0 && words == 0 {
			epilogs, words = uint32(c.U16()), uint32(c.U16()&0xff)
		}
		if header&singleEpilogFlag != 0 {
			epilogs = 0
		}
		c.Skip(uint64(epilogs+words) * 4)
		info.length, info.handler = (header&0x3ffff)*form.instructionUnit(), header&handlerFlag != 0
	}
	if info.handler {
		info.handlerRVA = c.U32()
	}
	if c.Err() != nil {
		return unwindInfo{}
	}
	info.size = int64(c.Pos()) - info.offset
	return info
}

// functionBounds returns a nameless symbol for each function, joined with the fragments that follow it.
func (p *imageFile) functionBounds() []objfile.Symbol {
	var symbols []objfile.Symbol
	for f := range p.functions() {
		address, section := p.address(f.begin), p.partOf(f.begin)
		if f.length == 0 || section == format.None || p.bin.Sections[section].Kind != format.SectionCode {
			continue
		}
		if last := len(symbols) - 1; f.fragment && last >= 0 && symbols[last].Address+symbols[last].Size == address {
			symbols[last].Size += uint64(f.length)
			continue
		}
		symbol := p.newSymbol("", address, section)
		symbol.Size, symbol.Local = uint64(f.length), true
		symbols = append(symbols, symbol)
	}
	return symbols
}

// unwindInfos returns an entry for each use of a record of .xdata. Linkers keep
// the records together, so the data for a handler reaches to the next one.
func (p *imageFile) unwindInfos() []objfile.Entry {
	type use struct {
		info, function uint32
		form           unwindForm
	}
	var uses []use
	for f := range p.functions() {
		if f.info != 0 {
			uses = append(uses, use{f.info, f.begin, f.form})
		}
	}
	slices.SortFunc(uses, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.info, b.info), cmp.Compare(a.function, b.function))
	})
	entries := make([]objfile.Entry, 0, len(uses))
	for lo, hi := 0, 0; lo < len(uses); lo = hi {
		rva := uses[lo].info
		for hi < len(uses) && uses[hi].info == rva {
			hi++
		}
		info := uses[lo].form.readInfo(p.at(rva))
		if info.size == 0 {
			continue
		}
		if info.handler && hi < len(uses) {
			const maxHandlerData = 1 << 16
			c := p.at(rva)
			if gap := int64(uses[hi].info - rva); gap <= min(maxHandlerData, int64(c.Len())) {
				info.size = gap
			}
		}
		for _, u := range uses[lo:hi] {
			entries = append(entries, objfile.Entry{FileOffset: info.offset, Size: info.size, Owner: p.address(u.function)})
		}
	}
	return entries
}

func (p *imageFile) unwindMetadata(to *objfile.Metadata) error {
	for f := range p.functions() {
		to.Serves(f.offset, f.size, p.address(f.begin))
	}
	to.Entries = append(to.Entries, p.unwindInfos()...)
	c := p.directory(pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION)
	return c.Err()
}
