//go:build linux

package main

import (
	"fmt"
	"path/filepath"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/testing/stacktest"
)

const sampledAddresses = 10_000

func (b *bench) stacks(binaries []string) (*table.Table, error) {
	t := &table.Table{Columns: []table.Column{
		{Key: "input", Title: "Input", Kind: table.Name},
		{Key: "known", Title: "Known", Kind: table.Count},
		{Key: "qualified", Title: "Equal but qualified", Kind: table.Count},
		{Key: "different", Title: "Different", Kind: table.Count},
		{Key: "agreement", Title: "Agreement", Kind: table.Word},
	}}
	for _, binary := range binaries {
		p, err := extract.Files(b.ctx, []string{binary}, extract.Options{DebugDirs: []string{debugDir(binary)}, Servers: extract.Servers{Offline: true}})
		if err != nil {
			return nil, err
		}
		addresses := stacktest.Addresses(p, sampledAddresses)
		want, err := stacktest.Symbolize(b.ctx, tool("llvm-symbolizer"), binary, addresses, "--debug-file-directory="+debugDir(binary))
		if err != nil {
			return nil, err
		}
		r := stacktest.Compare(p, addresses, want)
		for _, d := range r.Differences[:min(b.show, len(r.Differences))] {
			fmt.Fprintln(b.stderr, d)
		}
		t.Add(filepath.Base(binary), r.Known, r.Qualified, len(r.Differences), fmt.Sprintf("%.2f%%", 100*r.Agreement()))
	}
	return t, nil
}
