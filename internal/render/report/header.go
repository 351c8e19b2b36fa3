package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/render/view"
)

// The views that Go names. page/views.js says which levels each has.
const (
	viewFolders      = "folders"
	viewSections     = "sections"
	viewScopes       = "scopes"
	viewDependencies = "dependencies"
	viewKeepers      = "keepers"
)

// A measure is a domain, as the page names it.
type measure struct {
	Domain string `json:"domain"` // as on the command line
	Label  string `json:"label"`  // of its button
	Phrase string `json:"phrase"` // what its sizes are
}

var measures = map[format.Domain]measure{
	format.DomainFile:       {Label: "File", Phrase: "in the file"},
	format.DomainStripped:   {Label: "Stripped", Phrase: "in the stripped file"},
	format.DomainVM:         {Label: "Memory", Phrase: "in memory"},
	format.DomainFlash:      {Label: "Flash", Phrase: "in flash"},
	format.DomainRAM:        {Label: "RAM", Phrase: "in RAM"},
	format.DomainCompressed: {Label: "Download", Phrase: "to download"},
}

// domainsOf returns the domains that the page offers, starting with that of the selection.
func domainsOf(s *view.Selected) []format.Domain {
	chosen := s.Selection.Domain
	others := []format.Domain{format.DomainFile, format.DomainStripped, format.DomainVM, format.DomainCompressed}
	if len(s.Profile.Regions) > 0 || chosen == format.DomainFlash || chosen == format.DomainRAM {
		others = append(others, format.DomainFlash, format.DomainRAM)
	}
	others = slices.DeleteFunc(others, func(d format.Domain) bool {
		return d == chosen || !s.Profile.Has(d) || s.Base != nil && !s.Base.Has(d)
	})
	return append([]format.Domain{chosen}, others...)
}

// newPage returns a page that has only what describes the report as a whole.
func newPage(s *view.Selected, opts Options, builds []*build, domains []format.Domain) page {
	p := page{Title: title(s), Facts: buildFacts(s, opts), HidesRoot: srcpath.IsAbs(builds[0].paths.root), Missing: map[string]string{}}
	p.HasFiles = hasFiles(builds[0])
	p.View = firstView(s.GroupBy, p.HasFiles)
	if s.Base != nil {
		p.Base = "before"
		if opts.BaseName != "" {
			p.Base += ", " + opts.BaseName
		}
	}
	if s.Categories != nil {
		p.Categories = s.Categories.Names
	}
	isEstimate := slices.ContainsFunc(builds, func(b *build) bool { return b.Profile.CompressionIsEstimate() })
	isPackage := slices.ContainsFunc(s.Profile.Modules, func(m format.Module) bool { return m.MemberOf != "" })
	for _, domain := range domains {
		m := measures[domain]
		m.Domain = domain.String()
		switch {
		case domain == format.DomainCompressed && isEstimate:
			m.Phrase += ", estimated"
		case domain == format.DomainFile && isPackage:
			m.Phrase = "unpacked"
		}
		p.Measures = append(p.Measures, m)
	}
	if err := whyNoGraph(builds); err != nil {
		p.Missing[viewKeepers] = err.Error()
	}
	return p
}

func firstView(by tree.GroupBy, hasFiles bool) string {
	switch {
	case by == tree.ByScope:
		return viewScopes
	case by == tree.ByDependency:
		return viewDependencies
	case by == tree.ByDominator:
		return viewKeepers
	case hasFiles:
		return viewFolders
	}
	return viewSections
}

// hasFiles reports whether most of the selected code has a source file.
func hasFiles(b *build) bool {
	p := b.Profile
	var code, withFile int64
	for i, bytes := range b.Bytes {
		if p.Sections[p.Ranges.SectionID[i]].Kind != format.SectionCode {
			continue
		}
		code += bytes
		if symbol := p.Ranges.SymbolID[i]; symbol != format.None && p.Functions.PathID[p.Symbols.FunctionID[symbol]] != format.None {
			withFile += bytes
		}
	}
	return 2*withFile > code
}

func title(s *view.Selected) string {
	if s.Base != nil && view.InputNames(s.Base) != view.InputNames(s.Profile) {
		return view.InputNames(s.Base) + " → " + s.Subject()
	}
	return s.Subject()
}

// buildFacts returns short phrases that identify the build and the selection.
func buildFacts(s *view.Selected, opts Options) []string {
	facts := []string{}
	if len(opts.Releases) > 0 {
		facts = append(facts, "release "+opts.Releases[opts.Shown].Name)
	}
	modules := s.Profile.Modules
	for _, m := range modules {
		target := strings.TrimSpace(strings.ToUpper(m.Format) + " " + m.Arch)
		if m.Arch != "" && !slices.Contains(facts, target) {
			facts = append(facts, target)
		}
	}
	if len(modules) == 1 && modules[0].BuildID != "" {
		facts = append(facts, fmt.Sprintf("build %.12s", modules[0].BuildID))
	}
	for _, label := range s.Profile.Labels {
		facts = append(facts, label.Key+"="+label.Value)
	}
	for _, expression := range s.Selection.Include {
		facts = append(facts, "only "+expression)
	}
	for _, expression := range s.Selection.Exclude {
		facts = append(facts, "without "+expression)
	}
	if s.Retained {
		facts = append(facts, "with what the selection retains")
	}
	if s.Selection.Inlined {
		facts = append(facts, "placed by innermost function")
	}
	return facts
}
