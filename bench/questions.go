//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/testing/stacktest"
)

// questions measures queries and conversions against the extraction that they spare.
func (b *bench) questions(binaries []string) (*table.Table, error) {
	if err := b.build(); err != nil {
		return nil, err
	}
	t := &table.Table{Columns: []table.Column{
		{Key: "input", Title: "Input", Kind: table.Word}, {Key: "command", Title: "Command", Kind: table.Word},
		{Key: "time", Title: "Time", Kind: table.Word}, {Key: "share", Title: "Of extraction", Kind: table.Percent},
		{Key: "memory", Title: "Memory", Kind: table.Bytes},
	}}
	for _, binary := range binaries {
		extraction, p, err := b.extract(binary)
		if err != nil {
			return nil, err
		}
		programs := []program{extraction}
		words := map[string]string{
			"PROFILE": b.path("out.binsize"), "OUT": b.path("out.json"), "SELECTOR": b.subtree,
			"ADDRESS": fmt.Sprintf("%#x", stacktest.Addresses(p, 1)[0]),
		}
		for _, line := range []string{
			"query info PROFILE", "query top PROFILE --by section", "query lookup PROFILE ADDRESS",
			"query top PROFILE --by function", "query diff PROFILE PROFILE", "query diff PROFILE PROFILE --by function",
			"query why PROFILE SELECTOR", "query top PROFILE --sort retained", "query top PROFILE --sort retained --by unit",
			"convert PROFILE -o OUT --subtree SELECTOR", "convert PROFILE -o OUT",
		} {
			args := strings.Fields(line)
			for i, arg := range args {
				if word, ok := words[arg]; ok {
					args[i] = word
				}
			}
			args[0] = b.path("binsize-" + args[0])
			programs = append(programs, program{name: line, line: args})
		}
		costs, err := b.measure(programs...)
		if err != nil {
			return nil, err
		}
		for i, c := range costs {
			t.Add(filepath.Base(binary), programs[i].name, seconds(c.wall), table.Share(int64(c.wall), int64(costs[0].wall)), c.memory)
		}
	}
	return t, nil
}
