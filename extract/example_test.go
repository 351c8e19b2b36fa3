package extract_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
)

func ExampleFiles() {
	p, err := extract.Files(context.Background(), []string{"../testdata/elf/wordcount"}, extract.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range p.Modules {
		fmt.Println(m.Name, m.Format, m.Arch)
	}
	fmt.Println("every byte is counted:", p.Total(format.DomainFile) == p.Modules[0].FileSize)
	// Output:
	// wordcount elf x86_64
	// every byte is counted: true
}

// A binary without debug info still has a profile. A warning says what is missing.
func ExampleOptions_warn() {
	opts := extract.Options{Warn: func(err error) {
		if errors.Is(err, extract.ErrNoDebugInfo) {
			fmt.Println("only symbols are known")
		}
	}}
	if _, err := extract.Files(context.Background(), []string{"../testdata/elf/shapes-symbols"}, opts); err != nil {
		log.Fatal(err)
	}
	// Output: only symbols are known
}

// The binary can come from any file system, such as a zip file. Its debug file is found there too.
func ExampleInputs() {
	release := os.DirFS("../testdata")
	data, err := fs.ReadFile(release, "locate/walk")
	if err != nil {
		log.Fatal(err)
	}
	input := extract.Input{Name: "locate/walk", Data: data, FS: release}
	p, err := extract.Inputs(context.Background(), []extract.Input{input}, extract.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Modules[0].Name, "has its debug info in", filepath.Base(p.Modules[0].DebugPath))
	// Output: walk has its debug info in walk.debug
}
