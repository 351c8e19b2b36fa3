package pe

import (
	"debug/pe"
	"iter"
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Storage classes.
const (
	coffExternal = 2
	coffStatic   = 3
	coffFileName = 103
)

// coffSymbol is an entry of the symbol table, with its auxiliary entries.
type coffSymbol struct {
	name     string
	nameAt   uint32 // in the string table, or 0 if the entry holds the name
	value    uint32
	section  int32 // counted from 1; 0 for an undefined symbol, and negative for one in no section
	function bool
	class    uint8
	aux      []byte
}

// entryAt returns a symbol without the name that it has in the string table, which may be slow to read.
func (f *coffFile) entryAt(index uint32) coffSymbol {
	c := cursor.Little(f.symbols)
	c.Seek(uint64(index) * uint64(f.symbolSize))
	var s coffSymbol
	s.name, s.nameAt = nameField(c.Bytes(8))
	s.value = c.U32()
	const firstReserved = 0xff00
	if f.symbolSize > coffSymbolSize {
		s.section = int32(c.U32())
	} else {
		s.section = int32(c.U16())
		if s.section >= firstReserved {
			s.section = -1
		}
	}
	const functionType = 2 // IMAGE_SYM_DTYPE_FUNCTION
	s.function = c.U16()>>4 == functionType
	s.class = c.U8()
	s.aux = c.Bytes(uint64(c.U8()) * uint64(f.symbolSize))
	return s
}

// nameField reads a field that holds a name, or zero and the name's offset in the string table.
func nameField(field []byte) (name string, offset uint32) {
	c := cursor.Little(field)
	if c.U32() != 0 {
		return objfile.PaddedString(field), 0
	}
	return "", c.U32()
}

// resolveName returns the name that the results of [nameField] stand for.
func (f *coffFile) resolveName(name string, offset uint32) string {
	if offset == 0 {
		return name
	}
	return cursor.StringAt(f.names, uint64(offset))
}

// checkSymbolNames refuses names that would be slow to read.
func (f *coffFile) checkSymbolNames() error {
	budget := f.bin.NameBudget()
	for _, s := range f.allSymbols() {
		length := len(s.name)
		if s.class == coffFileName {
			length += len(f.resolveName(nameField(s.aux)))
		}
		if err := budget.Spend(length); err != nil {
			return err
		}
	}
	return nil
}

// allSymbols yields the symbols with their indexes.
func (f *coffFile) allSymbols() iter.Seq2[int, coffSymbol] {
	return func(yield func(int, coffSymbol) bool) {
		for i := 0; i < len(f.symbols)/f.symbolSize; i++ {
			s := f.entryAt(uint32(i))
			s.name = f.resolveName(s.name, s.nameAt)
			if !yield(i, s) {
				return
			}
			i += len(s.aux) / f.symbolSize
		}
	}
}

// place returns the address of a symbol and the index of its Section, or format.None.
func (f *coffFile) place(s coffSymbol) (uint64, int32) {
	if s.section < 1 || int(s.section) > len(f.sections) {
		return 0, format.None
	}
	section := &f.sections[s.section-1]
	address := section.Address + uint64(s.value)
	return address, f.partAt(section, address)
}

// isDefinition tells functions and variables from labels and the names of input sections.
func (s coffSymbol) isDefinition() bool {
	if s.name == "" || s.class != coffExternal && s.class != coffStatic {
		return false
	}
	isSection := s.class == coffStatic && !s.function && (len(s.aux) > 0 || s.name[0] == '.' || s.name[0] == '$')
	return !isSection && !coffLabel.MatchString(s.name)
}

// coffLabel matches the symbols that should not name their bytes.
var coffLabel = regexp.MustCompile(strings.Join([]string{
	`^\.weak\.`, // the default definition of a weak symbol
	`^\?\?_C@`,  // a string literal, which is named by its text instead
	// The rest are the marks that GNU's linker script puts at the ends of sections.
	`^__rt_psrelocs_`,
	`^__+(data|bss|IAT|tls|crt_x[a-z])_(start|end)__$`,
	`^__+RUNTIME_PSEUDO_RELOC_LIST_END__$`,
}, "|"))

// holdsSymbols tells code and data from the tables whose entries serve them.
func (f *coffFile) holdsSymbols(section int32) bool {
	return section != format.None && (f.bin.Sections[section].Kind == format.SectionCode || f.bin.Sections[section].Kind == format.SectionData)
}

// tableSymbols returns the functions and variables of the symbol table.
func (f *coffFile) tableSymbols() []objfile.Symbol {
	var symbols []objfile.Symbol
	file := ""
	for _, s := range f.allSymbols() {
		if s.class == coffFileName {
			file = f.resolveName(nameField(s.aux))
		}
		address, section := f.place(s)
		if f.endsSection(s) && s.isDefinition() {
			symbols = append(symbols, f.endMarker(s))
			continue
		}
		if !f.holdsSymbols(section) || !s.isDefinition() {
			continue
		}
		symbol := f.newSymbol(f.bin.Undecorated(s.name), address, section)
		// The GNU linker calls the objects that it makes up "fake".
		symbol.Local = s.class == coffStatic
		if symbol.Local && !symbol.Data && !s.function {
			symbol.Role = objfile.Label
		}
		if symbol.Local && file != "fake" {
			symbol.File = file
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

// endsSection reports whether a symbol lies just after the last byte of some code or data.
func (f *coffFile) endsSection(s coffSymbol) bool {
	_, section := f.place(s)
	s.value--
	_, previous := f.place(s)
	return section == format.None && f.holdsSymbols(previous)
}

func (f *coffFile) endMarker(s coffSymbol) objfile.Symbol {
	s.value--
	address, section := f.place(s)
	return objfile.Symbol{Name: f.bin.Undecorated(s.name), Address: address + 1, Section: section, Data: true, Role: objfile.Marker}
}

func (f *coffFile) newSymbol(name string, address uint64, section int32) objfile.Symbol {
	symbol := objfile.Symbol{Name: name, Address: address, Section: section, Data: f.bin.Sections[section].Kind != format.SectionCode}
	if !symbol.Data && f.machine == pe.IMAGE_FILE_MACHINE_ARMNT {
		symbol.Address, symbol.Thumb = address&^1, true
	}
	return symbol
}

// symbolMetadata gives each entry of the symbol table, and its name, to what it names.
// Those on import tables, and the undefined ones of an object file, go to the import.
func (f *coffFile) symbolMetadata(to *objfile.Metadata) {
	if len(f.strings) >= 4 {
		to.Mark(f.stringsAt(), 4, format.RangeHeaders)
	}
	// GCC puts the unwind data of the input section .text$f into .pdata$f and .xdata$f.
	functions := map[string]uint64{}
	for i, s := range f.allSymbols() {
		group, function, _ := strings.Cut(s.name, "$")
		functionAddress, isKnownFunction := functions[function]
		imported, isImportPointer := strings.CutPrefix(s.name, "__imp_")
		address, section := f.place(s)
		entry := objfile.HeaderEntry
		switch {
		case s.class == coffExternal && (isImportPointer || s.section == 0 && f.bin.Unlinked):
			entry = objfile.ImportEntry(to.AddImport(f.bin.Undecorated(imported)))
		case f.holdsSymbols(section):
			entry = objfile.Entry{Owner: address}
			if group == ".text" && function != "" {
				functions[function] = address
			}
		case isKnownFunction && (group == ".pdata" || group == ".xdata"):
			entry = objfile.Entry{Owner: functionAddress}
		}
		to.Add(f.symbolsAt+int64(i*f.symbolSize), int64(f.symbolSize+len(s.aux)), entry)
		if s.class == coffFileName {
			s.name, s.nameAt = nameField(s.aux)
			s.name = f.resolveName(s.name, s.nameAt)
		}
		if s.nameAt != 0 && s.name != "" {
			to.Add(f.stringsAt()+int64(s.nameAt), int64(len(s.name)+1), entry)
		}
	}
}
