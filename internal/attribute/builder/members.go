package builder

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// ModuleCount returns how many modules there are, which is the id of the next one.
func (b *Builder) ModuleCount() int32 { return int32(len(b.profile.Modules)) }

// ReserveModules makes room for n more modules with a section each.
func (b *Builder) ReserveModules(n int) {
	p := b.profile
	p.Modules, p.Sections = slices.Grow(p.Modules, n), slices.Grow(p.Sections, n)
}

// AddPayload records data that was added to a module after linking.
func (b *Builder) AddPayload(p format.Payload) {
	cloneStrings(&p.Section, &p.Folder)
	b.profile.Payloads = append(b.profile.Payloads, p)
}

// PackedFile is the language of a [Function] that is a file in a payload. Its name is its path there.
const PackedFile = "file"

// placeOfFile returns the scope and the package of a [PackedFile]. They are its
// folder, and the first part of its path without extensions, as in Python.
func placeOfFile(path string) (scope, pkg string) {
	first, _, _ := strings.Cut(path, "/")
	pkg, _, _ = strings.Cut(first, ".")
	return path[:max(0, strings.LastIndexByte(path, '/'))], pkg
}

// SetMaxNameBytes changes [Options.MaxNameBytes], for a source that learns the size of its inputs as it goes.
func (b *Builder) SetMaxNameBytes(limit int64) {
	b.opts.MaxNameBytes, b.texts.maxSize = limit, limit
}

// Mark is a point in the growth of the builder's tables.
type Mark struct {
	functions, symbols, aliases, units, paths, languages, mangled int
}

// Mark returns the present point.
func (b *Builder) Mark() Mark {
	return Mark{
		functions: len(b.Functions), symbols: len(b.Symbols), aliases: len(b.aliases), units: len(b.units.Values),
		paths: len(b.paths.Values), languages: len(b.languages.Values), mangled: len(b.texts.mangled.Values),
	}
}

// Detach copies the strings that the builder has been given since a mark. Until
// then they point into their input, and so keep all of its bytes in memory.
func (b *Builder) Detach(since Mark) {
	copies := map[string]string{}
	detach := func(texts ...*string) {
		for _, s := range texts {
			copied, ok := copies[*s]
			if !ok {
				copied = strings.Clone(*s)
				copies[copied] = copied
			}
			*s = copied
		}
	}
	for i := since.functions; i < len(b.Functions); i++ {
		detach(&b.Functions[i].Name)
	}
	for i := since.symbols; i < len(b.Symbols); i++ {
		detach(&b.Symbols[i].LinkageName)
	}
	for i := since.aliases; i < len(b.aliases); i++ {
		detach(&b.aliases[i].name)
	}
	for i := since.units; i < len(b.units.Values); i++ {
		u := &b.units.Values[i]
		detach(&u.Source, &u.Object, &u.Archive, &u.Language)
	}
	for _, texts := range [][]string{b.paths.Values[since.paths:], b.languages.Values[since.languages:], b.texts.mangled.Values[since.mangled:]} {
		for i := range texts {
			detach(&texts[i])
		}
	}
}
