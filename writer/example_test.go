package writer_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/reader"
	"github.com/binsize/binsize/writer"
)

// The least that a producer must say: one module, with one section of bytes that have no owner.
func ExampleWrite() {
	none := []int32{format.None}
	p := &format.Profile{
		Modules:  []format.Module{{Name: "boot.elf", Format: "elf", FileSize: 512}},
		Sections: []format.Section{{Name: ".text", Kind: format.SectionCode, Size: 512}},
		Ranges: format.Ranges{
			SectionID: []int32{0}, Start: []int64{0}, Size: []int64{512}, Zerofill: []int64{0},
			StackID: none, PathID: none, Line: []int32{0}, SymbolID: none, UnitID: none,
			Kind: []format.RangeKind{format.RangeContent}, Evidence: []format.Evidence{format.EvidenceNone},
		},
	}

	temp, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(temp)
	dir := filepath.Join(temp, "boot.binsize")
	if err := writer.Write(dir, p); err != nil {
		fmt.Println(err)
	} else if stored, err := reader.Read(dir); err == nil {
		fmt.Println(stored.Total(format.DomainFile), "bytes")
	}
	// Output: 512 bytes
}
