package pe

// Hybrid images for Windows on Arm. An ARM64EC image holds Arm code that can call
// x86-64 code, and its header claims to be x86-64. An ARM64X image also holds plain
// Arm code, and its header claims to be arm64 until the loader patches it. In both,
// the load configuration points to the hybrid metadata (IMAGE_ARM64EC_METADATA).

import (
	"cmp"
	"debug/pe"
	"encoding/binary"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// The machines of hybrid object files, which debug/pe has no name for.
const (
	machineARM64EC = 0xa641
	machineARM64X  = 0xa64e
)

// hybridTables is what the hybrid metadata adds to an image. Its zero value adds nothing.
type hybridTables struct {
	// functions is the exception table of the machine that the header does not claim.
	functions pe.DataDirectory
	form      unwindForm
	// exports is the export table that an ARM64X image shows to an x86-64 process.
	exports pe.DataDirectory

	// An exported Arm function has an x86-64 thunk. One table gives the extent of
	// each thunk, and another the function that it leads to.
	codeMap, thunkExtents, thunkTargets pe.DataDirectory
	redirections                        map[uint32]uint32
}

// redirected returns the RVA of the function that the thunk at an RVA leads to, or else the RVA itself.
func (h *hybridTables) redirected(rva uint32) uint32 {
	if target, ok := h.redirections[rva]; ok {
		return target
	}
	return rva
}

// hybridHeader is the start of IMAGE_ARM64EC_METADATA.
type hybridHeader struct {
	Version                              uint32
	CodeMap, CodeMapCount                uint32
	ThunkExtents, ThunkTargets           uint32
	_                                    [7]uint32
	ThunkExtentsCount, ThunkTargetsCount uint32
	_                                    [2]uint32
	ExtraFunctions, ExtraFunctionsSize   uint32
}

const (
	codeMapEntrySize     = 8
	thunkExtentEntrySize = 12
	thunkTargetEntrySize = 8
)

func (p *imageFile) readHybrid() {
	const metadataField = 200
	config, _ := p.loadConfig() // Metadata reports the error
	address := config.field(0, metadataField, 8)
	if !config.is64 || address == 0 {
		return
	}
	c := p.at(uint32(address - p.bin.BaseAddress))
	var header hybridHeader
	if _, err := binary.Decode(c.Rest(), binary.LittleEndian, &header); err != nil {
		return
	}
	h := &p.hybrid
	switch p.machine {
	case pe.IMAGE_FILE_MACHINE_AMD64:
		p.bin.Arch, h.form = coffArchs[machineARM64EC], arm64Unwind
	case pe.IMAGE_FILE_MACHINE_ARM64:
		p.bin.Arch, h.form = coffArchs[machineARM64X], x64Unwind
		h.exports = p.patchedExportDirectory(config)
	default:
		return
	}
	h.functions = pe.DataDirectory{VirtualAddress: header.ExtraFunctions, Size: header.ExtraFunctionsSize}
	h.codeMap = pe.DataDirectory{VirtualAddress: header.CodeMap, Size: header.CodeMapCount * codeMapEntrySize}
	h.thunkExtents = pe.DataDirectory{VirtualAddress: header.ThunkExtents, Size: header.ThunkExtentsCount * thunkExtentEntrySize}
	h.thunkTargets = pe.DataDirectory{VirtualAddress: header.ThunkTargets, Size: header.ThunkTargetsCount * thunkTargetEntrySize}
	h.redirections = map[uint32]uint32{}
	for c := p.table(h.thunkTargets); c.Len() >= thunkTargetEntrySize; {
		thunk, function := c.U32(), c.U32()
		h.redirections[thunk] = function
	}
}

// dynamicRelocations returns the entries of the dynamic value relocation table.
func (p *imageFile) dynamicRelocations(config loadConfig) cursor.Cursor {
	const offsetField, sectionField = 224, 228
	offset, section := uint32(config.field(0, offsetField, 4)), int(config.field(0, sectionField, 2))
	if section < 1 || section > len(p.sections) {
		return cursor.Cursor{}
	}
	c := p.at(p.sections[section-1].header.VirtualAddress + offset)
	if version := c.U32(); version != 1 {
		return cursor.Cursor{}
	}
	return c.Sub(uint64(c.U32()))
}

// patchedExportDirectory returns the export directory as the loader patches it for an x86-64 process.
func (p *imageFile) patchedExportDirectory(config loadConfig) pe.DataDirectory {
	const arm64XFixups, blockHeaderSize = 6, 8
	directory := p.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT]
	for c := p.dynamicRelocations(config); c.Len() > 0; {
		kind, blocks := c.U64(), c.Sub(uint64(c.U32()))
		for kind == arm64XFixups && blocks.Len() > 0 {
			page := blocks.U32()
			for block := blocks.Sub(uint64(blocks.U32()) - blockHeaderSize); block.Len() > 0; {
				switch offset, value := readARM64XFixup(&block); page + offset {
				case p.directoriesAt:
					directory.VirtualAddress = uint32(value)
				case p.directoriesAt + 4:
					directory.Size = uint32(value)
				}
			}
		}
	}
	return directory
}

// readARM64XFixup returns the offset in its page that a fixup patches, and the
// value that it stores there. One that clears or adds to the bytes gives 0.
func readARM64XFixup(c *cursor.Cursor) (offset uint32, value uint64) {
	const store, add = 1, 2
	entry := c.U16() // from the low bits up: the offset, the operation, and log2 of the size
	switch entry >> 12 & 3 {
	case store:
		value = c.Uint(1 << (entry >> 14))
	case add:
		c.Skip(2)
	}
	return uint32(entry & 0xfff), value
}

// hybridMetadata gives each export's thunk, and the entries that describe it, to the function.
func (p *imageFile) hybridMetadata(to *objfile.Metadata) error {
	h := &p.hybrid
	codeMap := p.table(h.codeMap)
	if codeMap.Len() > 0 {
		to.Mark(int64(codeMap.Pos()), int64(codeMap.Len()), format.RangeHeaders)
	}
	targets := p.table(h.thunkTargets)
	for targets.Len() >= thunkTargetEntrySize {
		offset, _, function := targets.Pos(), targets.U32(), targets.U32()
		to.Serves(int64(offset), thunkTargetEntrySize, p.address(function))
	}
	extents := p.table(h.thunkExtents)
	for extents.Len() >= thunkExtentEntrySize {
		offset, start, end, entry := extents.Pos(), extents.U32(), extents.U32(), extents.U32()
		function := p.address(h.redirected(entry))
		to.Serves(int64(offset), thunkExtentEntrySize, function)
		thunk := p.table(pe.DataDirectory{VirtualAddress: start, Size: end - start})
		if h.redirected(entry) != entry && thunk.Len() > 0 {
			to.Serves(int64(thunk.Pos()), int64(thunk.Len()), function)
		}
	}
	return cmp.Or(codeMap.Err(), targets.Err(), extents.Err())
}
