//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/testing/stacktest"
)

// A job is work whose amount can be chosen.
type job struct {
	name    string
	amount  int // the smaller of the two that are measured
	prepare func(amount int) (program, error)
}

// scale measures each job at two amounts. The selectors and addresses are those of the first binary.
func (b *bench) scale(binaries []string) (*table.Table, error) {
	const factor = 10
	if err := b.build(); err != nil {
		return nil, err
	}
	_, p, err := b.extract(binaries[0])
	if err != nil {
		return nil, err
	}
	t := &table.Table{Columns: []table.Column{
		{Key: "job", Title: "Job", Kind: table.Word}, {Key: "amount", Title: "Amount", Kind: table.Word},
		{Key: "time", Title: "Time", Kind: table.Word}, {Key: "time_ratio", Title: "Over a tenth", Kind: table.Word},
		{Key: "memory", Title: "Memory", Kind: table.Bytes}, {Key: "memory_ratio", Title: "Over a tenth", Kind: table.Word},
	}}
	for _, j := range []job{
		{"sections", 5000, b.manySections},
		{"modules", 5000, b.manyModules},
		{"selectors", 100, b.manySelectors},
		{"addresses", 50_000, func(amount int) (program, error) { return b.manyAddresses(p, amount), nil }},
	} {
		few, fewErr := j.prepare(j.amount)
		many, manyErr := j.prepare(factor * j.amount)
		if err := errors.Join(fewErr, manyErr); err != nil {
			return nil, err
		}
		costs, err := b.measure(few, many)
		if err != nil {
			return nil, err
		}
		t.Add(j.name, humanize.Count(int64(factor*j.amount)), seconds(costs[1].wall), ratio(costs[1].wall, costs[0].wall), costs[1].memory, ratio(costs[1].memory, costs[0].memory))
	}
	return t, nil
}

// manySections extracts an object file that has a section for each function.
func (b *bench) manySections(amount int) (program, error) {
	var source []byte
	for i := range amount {
		source = fmt.Appendf(source, ".section .text.f%[1]d,\"ax\"\n.globl f%[1]d\n.type f%[1]d,%%function\nf%[1]d: .long %[1]d\n.size f%[1]d,4\n", i)
	}
	object := b.path(fmt.Sprintf("sections%d.o", amount))
	_, err := b.runOnce(program{name: "as", line: []string{"as", "-o", object}, input: source})
	return b.extractor("sections", object, "-o", b.path("many.binsize")), err
}

// manyModules extracts a zip file of small files.
func (b *bench) manyModules(amount int) (program, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := range amount {
		w, err := archive.Create(fmt.Sprintf("assets/%d/%d.txt", i%100, i))
		if err != nil {
			return program{}, err
		}
		fmt.Fprintf(w, "This is file number %d.\n", i)
	}
	path := b.path(fmt.Sprintf("modules%d.zip", amount))
	err := errors.Join(archive.Close(), os.WriteFile(path, data.Bytes(), 0o600))
	return b.extractor("modules", path, "-o", b.path("many.binsize")), err
}

func (b *bench) manySelectors(amount int) (program, error) {
	path := b.path(fmt.Sprintf("selectors%d.toml", amount))
	top := b.command("query top PROFILE --categories FILE", map[string]string{"PROFILE": b.path("out.binsize"), "FILE": path})
	return top, b.writeCategories(path, "subtree", amount)
}

func (b *bench) manyAddresses(p *format.Profile, amount int) program {
	lookup := b.command("query lookup PROFILE --format csv", map[string]string{"PROFILE": b.path("out.binsize")})
	for _, address := range stacktest.Addresses(p, amount) {
		lookup.input = fmt.Appendf(lookup.input, "%#x\n", address)
	}
	return lookup
}
