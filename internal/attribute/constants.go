package attribute

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/isa"
)

// claimConstants gives the data that no symbol covers to the code that uses it,
// and the variables and imports that have no unit to that of their users.
func (m *module) claimConstants() {
	m.findNeighbours()
	known, ids := m.knownSymbols()
	found := constants.Find(m.bin, &m.meta, known)
	m.importUnits = found.ImportUnits
	units := map[int32]int32{}
	for i, unit := range found.SymbolUnits {
		if unit != known[i].Unit {
			units[ids[i]] = unit
		}
	}
	m.setUnits(units)

	m.reserve(len(found.Constants), len(found.Constants))
	for _, constant := range found.Constants {
		if pos, room := m.layout.place(constant.Section, constant.Address); room > 0 {
			end := pos + min(constant.Size, room)
			// A table has no size but the distance to the next, and cannot outlast its object file.
			if extent, ok := interval.At(m.extents, pos); ok && constant.Text == "" && extentEvidence[extent.Rank] != format.EvidenceNeighbours {
				end = min(end, extent.Hi)
			}
			m.claim(pos, end, rankConstant, m.constantClaim(constant, pos, end))
		}
	}
	m.findNeighbours()
}

// knownSymbols returns the module's symbols that have addresses, and their ids.
func (m *module) knownSymbols() (known []constants.Symbol, ids []int32) {
	known = make([]constants.Symbol, 0, len(m.symbols)-int(m.firstSymbol))
	whole := m.wholeFunctions()
	for i, s := range m.symbols[m.firstSymbol:] {
		section, f := &m.layout.sections[s.section-m.firstSection], &m.functions[m.frames[s.frame].Function]
		if section.index == none || section.Overlaps || f.kind != format.FunctionCode && isLabel(f.name) {
			continue
		}
		language := m.languages.Values[f.language]
		k := constants.Symbol{
			Address: section.Address + s.start, Size: s.size, Section: section.index, User: whole[i], Unit: s.unit,
			Code: f.kind == format.FunctionCode, Counted: language == "rust" || language == "go" || isRustName(s.linkageName),
		}
		if k.Code && isa.Lookup(m.bin.Arch).Family == isa.Arm {
			at := m.symtab.from(k.Address)
			k.Thumb = len(at) > 0 && at[0].Thumb
		}
		known, ids = append(known, k), append(ids, m.firstSymbol+int32(i))
	}
	return known, ids
}

// wholeFunctions returns, for each of the module's symbols, the one that stands for all parts of its function.
func (m *module) wholeFunctions() []int32 {
	symbols := m.symbols[m.firstSymbol:]
	whole := make([]int32, len(symbols))
	cold := map[string][]int{}
	for i, s := range symbols {
		whole[i] = m.firstSymbol + int32(i)
		if name, _, ok := strings.Cut(s.linkageName, ".cold"); ok {
			cold[name] = append(cold[name], i)
		}
	}
	byFrame := make(map[int32]int32, len(symbols))
	for i, s := range slices.Backward(symbols) { // linkers put cold code first
		if other, ok := byFrame[s.frame]; ok {
			whole[i] = other
			continue
		}
		byFrame[s.frame] = whole[i]
		for _, part := range cold[s.linkageName] {
			if symbols[part].unit == s.unit {
				byFrame[symbols[part].frame], whole[part] = whole[i], whole[i]
			}
		}
	}
	return whole
}

// isLabel reports whether a compiler made up a name for constants that have none.
func isLabel(name string) bool {
	return slices.ContainsFunc([]string{"go:string.", "anon.", "l_anon.", "l_.str", ".L", ".rodata", "CSWTCH.", "switch.table.", "str."},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func isRustName(name string) bool {
	const hashLength = len("17h0123456789abcdefE")
	return strings.HasPrefix(name, "_R") || strings.HasPrefix(name, "_ZN") && len(name) > hashLength && strings.HasPrefix(name[len(name)-hashLength:], "17h")
}

// usedBy returns a claim with the unit of all its users, which is shared if they have several.
func (c claim) usedBy(unit int32) claim {
	if c.unit = unit; unit == constants.Several {
		c.unit, c.kind = none, format.RangeShared
	}
	return c
}

// setUnits gives units, by symbol, to symbols and to the claims that they have made.
func (m *module) setUnits(units map[int32]int32) {
	for i, c := range m.claims {
		if c.unit != none || c.symbol == none {
			continue
		}
		if unit, ok := units[c.symbol]; ok {
			m.claims[i] = c.usedBy(unit)
			m.symbols[c.symbol].unit = m.claims[i].unit
		}
	}
}

// constantClaim returns the claim on a constant. A string is a frame below its
// user, or without just one user a symbol of its own.
func (m *module) constantClaim(constant constants.Constant, pos, end uint64) claim {
	c := noClaim.usedBy(constant.Unit)
	c.evidence = format.EvidenceReference
	literal := function{name: constant.Text, path: none, language: m.languages.ID(""), kind: format.FunctionString}
	switch {
	case constant.User >= 0:
		c.symbol, c.frame = constant.User, m.symbols[constant.User].frame
		if constant.Text != "" {
			c.frame = m.addFrame(literal, c.frame)
		}
	case constant.Text != "":
		s := symbol{size: end - pos, unit: c.unit, frame: m.addFrame(literal, none)}
		m.setPosition(&s, pos)
		c.symbol, c.frame = int32(len(m.symbols)), s.frame
		m.symbols = append(m.symbols, s)
		if constant.User == constants.None {
			c.evidence = format.EvidenceText
		} else if c.unit == none {
			c.kind = format.RangeShared
		}
	case constant.User == constants.Several:
		// Unlike strings, tables are not merged, so where one came from is whose it is.
		if c.kind = format.RangeShared; c.unit == none {
			c.unit = m.unitAt(pos)
		}
	default:
		c.evidence = format.EvidenceNone
	}
	return c
}
