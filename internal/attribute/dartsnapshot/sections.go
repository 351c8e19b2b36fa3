package dartsnapshot

import (
	"strings"

	"github.com/binsize/binsize/format"
)

// section is a kind of object. The profile gives no addresses, so these take the place of a binary's sections.
type section int

// A symbol's body is in the first of these in which it has bytes.
const (
	instructions section = iota
	constants
	stringData
	metadata
	stackTraces
	objectPool
	dispatchTable
	instructionsTable
	sectionCount
)

var sectionRows = [sectionCount]format.Section{
	instructions:      {Name: "instructions", Kind: format.SectionCode, Permissions: "r-x"},
	constants:         {Name: "constants", Kind: format.SectionData, Permissions: "r--"},
	stringData:        {Name: "strings", Kind: format.SectionData, Permissions: "r--"},
	metadata:          {Name: "metadata", Kind: format.SectionMetadata, Permissions: "r--"},
	stackTraces:       {Name: "stack_traces", Kind: format.SectionMetadata, Permissions: "r--"},
	objectPool:        {Name: "object_pool", Kind: format.SectionMetadata, Permissions: "r--"},
	dispatchTable:     {Name: "dispatch_table", Kind: format.SectionMetadata, Permissions: "r--"},
	instructionsTable: {Name: "instructions_table", Kind: format.SectionMetadata, Permissions: "r--"},
}

func (p *program) sectionOf(id int32) section {
	if s, isTable := p.tables[id]; isTable {
		return s
	}
	o := &p.heap[id]
	if o.isString() {
		return stringData
	}
	switch strings.TrimPrefix(o.typ, readOnly) {
	case "Instructions", "Trampoline":
		return instructions
	case "CodeSourceMap":
		return stackTraces
	case "Instance", "Array", "ImmutableArray", "GrowableObjectArray", "Map", "Set", "Record", "Closure", "TypedData", "int", "double":
		return constants
	}
	return metadata
}
