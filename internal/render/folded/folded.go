// Package folded writes folded stacks, the input of flamegraph.pl, inferno and speedscope.
package folded

import (
	"bufio"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/render/view"
)

// Write writes one line for each stack: the frames joined by semicolons, a space, and the bytes.
func Write(w *bufio.Writer, v *view.View) error {
	// The format has no categories, so rows that differ only in their category share a line.
	sizes := make([]int64, v.Tree.Len())
	for r := range v.Rows() {
		sizes[r.Node] += r.Size
	}
	var path []int32
	var line []byte
	frames := map[string]string{}
	for _, node := range lineOrder(v.Tree) {
		size := sizes[node]
		if size == 0 {
			continue
		}
		line = line[:0]
		path = v.Tree.Path(path[:0], node)
		for depth, n := range path {
			label := v.Label(n)
			frame, ok := frames[label]
			if !ok {
				frame = frameName(label)
				frames[label] = frame
			}
			if depth > 0 {
				line = append(line, ';')
			}
			line = append(line, frame...)
		}
		line = strconv.AppendInt(append(line, ' '), size, 10)
		line = append(line, '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// lineOrder returns the nodes in the order of their lines.
func lineOrder(t *tree.Tree) []int32 {
	var first, rest []int32
	for n, kind := range t.Kind {
		if t.GroupBy == tree.ByDominator && kind == tree.KindUnnamed {
			first = append(first, int32(n))
		} else {
			rest = append(rest, int32(n))
		}
	}
	return append(first, rest...)
}

var (
	// A line that ends in two numbers is a differential sample.
	finalNumber = regexp.MustCompile(`\pZ([-+]?[0-9.]+)\pZ*$`)
	// A suffix such as "_[k]" marks a frame as kernel code, and is not shown.
	annotation = regexp.MustCompile(`_\[([kwij])\]$`)
)

// frameName changes what a reader would take for syntax, since the format has no escapes.
func frameName(name string) string {
	name = strings.ReplaceAll(escape.Terminal(name), ";", ":")
	if name == "" {
		return name
	}
	// Names are many and long, so the expressions run only on those that could match.
	last, _ := utf8.DecodeLastRuneInString(name)
	if last == ']' {
		name = annotation.ReplaceAllString(name, "_($1)")
	} else if last == '.' || unicode.IsDigit(last) || unicode.IsSpace(last) {
		name = finalNumber.ReplaceAllString(name, "_$1")
	}
	if strings.TrimSpace(name) == "" || name[0] == '#' { // readers trim lines, and skip comments
		name = "_" + name
	}
	return name
}

// Recognize reports whether a file that starts with head was written by [Write],
// for p or another build of the same binaries.
//
// The format has no header, so this checks the stacks. They start with a module
// and a section, or the folders of a package, whereas those of a CPU profiler start with a process or a
// function. Most lines must match, but not all, because sections come and go.
//
// The stacks of a dominator tree look like a CPU profiler's. Such a file is
// known by a line for bytes without an owner, which [Write] puts first.
func Recognize(head []byte, p *format.Profile) bool {
	roots := map[string]bool{}
	modules := group.ModuleNames(p)
	for _, s := range p.Sections {
		names := []string{modules[s.ModuleID], s.Name}
		if p.Modules[s.ModuleID].MemberOf != "" {
			names = append(strings.Split(names[0], "/"), s.Name)
		}
		first := frameName(names[0])
		roots[first], roots[first+";"+frameName(names[1])] = true, true
	}
	if startsWithRemainder(head, roots) {
		return true
	}
	var lines, matches int
	for line := range strings.Lines(string(head)) {
		lines++
		space := strings.LastIndexByte(line, ' ')
		if space < 0 {
			continue
		}
		_, err := strconv.ParseInt(strings.TrimSuffix(line[space+1:], "\n"), 10, 64)
		frames := strings.SplitN(line[:space], ";", 3)
		if err == nil && roots[strings.Join(frames[:min(len(frames), 2)], ";")] {
			matches++
		}
	}
	return lines == 0 || matches > lines/2 // a diff of equal builds is empty
}

// startsWithRemainder reports whether the first line is for one of the modules and a remainder, as in "app;[padding] 12".
func startsWithRemainder(head []byte, modules map[string]bool) bool {
	line, _, _ := strings.Cut(string(head), "\n")
	module, rest, _ := strings.Cut(line, ";")
	space := strings.LastIndexByte(rest, ' ')
	return modules[module] && space >= 0 && group.IsRemainder(rest[:space])
}
