package convert

import (
	"slices"

	"github.com/binsize/binsize/internal/analysis/checkout"
)

// sources reads local source files, each at most once.
type sources struct {
	mappings []checkout.Mapping
	texts    map[string]string
	wanted   []string // by the output that was written last
}

func (j *job) mapPath(path string) string { return checkout.Path(j.sources.mappings, path) }

// text returns the contents of a local file, or "".
func (s *sources) text(path string) string {
	s.wanted = append(s.wanted, path)
	text, tried := s.texts[path]
	if !tried {
		if s.texts == nil {
			s.texts = map[string]string{}
		}
		text, _ = checkout.Source(path)
		s.texts[path] = text
	}
	return text
}

// reportSources says how many files the output has the text of.
func (j *job) reportSources() {
	wanted := len(j.sources.wanted)
	missing := slices.DeleteFunc(j.sources.wanted, func(path string) bool { return j.sources.texts[path] != "" })
	switch {
	case wanted == 0:
	case len(missing) == 0:
		j.notef("the output has the text of every source file (%d)", wanted)
	case len(missing) < wanted:
		j.notef("the output has the text of %d source files; %d are not here, such as %s (try --path-map FROM=TO)",
			wanted-len(missing), len(missing), missing[0])
	default:
		j.warnf("none of the source files is here, such as %s; try --path-map FROM=TO", missing[0])
	}
}
