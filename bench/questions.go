//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/query"
)

var questionLines = []string{
	"query info PROFILE", "query top PROFILE --by section", "query lookup PROFILE ADDRESS",
	"query top PROFILE", "query top PROFILE --categories SELECTORS", "query top PROFILE --categories EXPRESSIONS",
	"query top PROFILE --by function", "query diff BASE PROFILE", "query diff BASE PROFILE --by function",
	"query why PROFILE SELECTOR", "query top PROFILE --sort retained", "query explain PROFILE",
	"convert PROFILE -o OUT --subtree SELECTOR", "convert PROFILE -o OUT",
}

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
		words, err := b.questionWords(p)
		if err != nil {
			return nil, err
		}
		programs := []program{extraction}
		for _, line := range questionLines {
			if b.base != "" || !strings.Contains(line, "BASE") {
				programs = append(programs, b.command(line, words))
			}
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

// questionWords makes the inputs of the questions, and returns what each word in capitals stands for.
func (b *bench) questionWords(p *format.Profile) (map[string]string, error) {
	const categories = 100
	words := map[string]string{
		"PROFILE": b.path("out.binsize"), "BASE": b.path("base.binsize"), "OUT": b.path("out.json"), "SELECTOR": b.subtree,
		"SELECTORS": b.path("selectors.toml"), "EXPRESSIONS": b.path("expressions.toml"),
		"ADDRESS": fmt.Sprintf("%#x", stacktest.Addresses(p, 1)[0]),
	}
	if b.base != "" {
		if _, err := b.runOnce(b.extractor("the base", b.base, "--debug-dir", debugDir(b.base), "-o", words["BASE"])); err != nil {
			return nil, err
		}
	}
	return words, errors.Join(b.writeCategories(words["SELECTORS"], "subtree", categories), b.writeCategories(words["EXPRESSIONS"], "include", categories))
}

// command returns the program for a line such as "query top PROFILE".
func (b *bench) command(line string, words map[string]string) program {
	args := strings.Fields(line)
	for i, arg := range args {
		if word, ok := words[arg]; ok {
			args[i] = word
		}
	}
	args[0] = b.path("binsize-" + args[0])
	return program{name: line, line: args}
}

var identifier = regexp.MustCompile(`^\w+$`)

// writeCategories writes a file with a category for each of the largest classes of the last profile. key is "subtree" or "include".
func (b *bench) writeCategories(path, key string, count int) error {
	p, err := query.Open(b.path("out.binsize"))
	if err != nil {
		return err
	}
	defer p.Close()
	scopes, err := p.Top(b.ctx, query.TopOptions{By: query.ByScope, Limit: 10 * count})
	if err != nil {
		return err
	}
	var text []byte
	for _, row := range scopes.Rows {
		name := row.Name[strings.LastIndex(row.Name, ":")+1:]
		if count > 0 && identifier.MatchString(name) {
			text = fmt.Appendf(text, "[[category]]\nname = %q\n%s = %q\n", row.Name, key, name)
			count--
		}
	}
	return os.WriteFile(path, text, 0o600)
}
