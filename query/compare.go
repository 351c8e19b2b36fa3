package query

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/store/column"
)

// CompareOptions adjusts [Compare]. The zero value lists all sections.
type CompareOptions struct {
	Selection Selection
	// By chooses the rows. The default is ByCategory if there are categories, and else BySection.
	By         Dimension
	Categories *Categories
	Limit      int    // the most rows before [Other]; 0 for all
	Label      string // the key of the label that names each build; by default, the labels that differ
}

// CompareResult is the answer of [Compare].
type CompareResult struct {
	By     Dimension
	Domain format.Domain
	Builds []Build
	Rows   []Series // largest first; they add up to each build's Total
	// Warnings are sentences about what makes the builds unlike. Show them first.
	Warnings []string
}

// Build is one of the profiles in a comparison.
type Build struct {
	Title   string // tells it from the others, by its labels or else by its name
	Name    string // see [Profile.Name]
	Total   int64
	Matches []Match
}

// MissingLabelError reports that a profile lacks the label that should name it.
type MissingLabelError struct{ Profile, Key string }

func (e *MissingLabelError) Error() string {
	return fmt.Sprintf("%s has no label %s", e.Profile, escape.Shell(e.Key))
}

// Compare puts several builds side by side. It pairs their names as [Diff] does.
func Compare(ctx context.Context, profiles []*Profile, opts CompareOptions) (*CompareResult, error) {
	if len(profiles) == 0 {
		return nil, errors.New("there are no profiles to compare")
	}
	g, err := newGrouping(opts.Selection, opts.By, "", opts.Categories, BySection)
	if err != nil {
		return nil, err
	}
	g = g.paired()
	titles, err := buildTitles(profiles, opts.Label)
	if err != nil {
		return nil, err
	}
	profiles, warnings, err := g.atCommonDetail(ctx, profiles...)
	if err != nil {
		return nil, err
	}
	builds, err := g.ofProfiles(ctx, profiles)
	if err != nil {
		return nil, err
	}
	result := &CompareResult{By: Dimension(g.by), Domain: opts.Selection.Domain, Warnings: warnings}
	for b, build := range builds {
		result.Builds = append(result.Builds, Build{Title: titles[b], Name: profiles[b].Name, Total: build.total, Matches: build.matches})
	}
	result.Rows = g.pairRows(builds).series(ranking{wanted: hasBytes, compare: byLargest((*diff.Row).Largest), limit: opts.Limit})
	return result, nil
}

// buildTitles returns the first way of naming the builds that tells them all apart:
// their labels, their file names, their whole paths, or their file names with a number.
func buildTitles(profiles []*Profile, key string) ([]string, error) {
	var labels []map[string]string
	var fileNames, paths, numbered []string
	for i, p := range profiles {
		own, err := p.labels(key)
		if err != nil {
			return nil, err
		}
		fileName := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(p.Name), ".zip"), ".binsize")
		labels = append(labels, own)
		fileNames = append(fileNames, fileName)
		paths = append(paths, p.Name)
		numbered = append(numbered, fmt.Sprintf("%s (%d)", fileName, i+1))
	}
	for _, titles := range [][]string{differingLabels(labels), fileNames, paths} {
		distinct := slices.Compact(slices.Sorted(slices.Values(titles)))
		if len(distinct) == len(titles) && !slices.Contains(titles, "") {
			return titles, nil
		}
	}
	return numbered, nil
}

// labels returns the label with a key, or all labels if the key is empty.
func (p *Profile) labels(key string) (map[string]string, error) {
	tables, err := p.data.Load(column.Labels)
	if err != nil {
		return nil, err
	}
	labels := map[string]string{}
	for _, label := range tables.Labels {
		if key == "" || label.Key == key {
			labels[label.Key] = label.Value
		}
	}
	if key != "" && labels[key] == "" {
		return nil, &MissingLabelError{Profile: p.Name, Key: key}
	}
	return labels, nil
}

// differingLabels describes each build by the labels that not all builds share.
// If only one key differs, its values alone are the descriptions.
func differingLabels(labels []map[string]string) []string {
	differing := map[string]bool{}
	for _, own := range labels {
		for key, value := range own {
			if slices.ContainsFunc(labels, func(other map[string]string) bool { return other[key] != value }) {
				differing[key] = true
			}
		}
	}
	keys := slices.Sorted(maps.Keys(differing))
	titles := make([]string, len(labels))
	for i, own := range labels {
		var words []string
		for _, key := range keys {
			value, ok := own[key]
			if ok && len(keys) == 1 {
				words = append(words, value)
			} else if ok {
				words = append(words, key+"="+value)
			}
		}
		titles[i] = strings.Join(words, " ")
	}
	return titles
}
