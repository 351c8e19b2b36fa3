package query_test

import (
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

func TestDominatorTreeAgreesWithWhyAndTop(t *testing.T) {
	p := query.New(profiletest.Logger(false))
	for _, domain := range []format.Domain{format.DomainFile, format.DomainRAM} {
		whole := query.Selection{Domain: domain}
		tree, err := p.Tree(t.Context(), query.TreeOptions{Selection: whole, GroupBy: query.TreeByDominator})
		testenv.Must(t, err)
		top, err := p.Top(t.Context(), query.TopOptions{Selection: whole, Sort: query.MeasureRetained})
		testenv.Must(t, err)
		inTop := map[string]int64{}
		for _, row := range top.Rows {
			inTop[row.Name] = row.RetainedBytes
		}

		compared := 0
		for nodes := tree.Modules; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
			node := nodes[0]
			if node.Kind != "function" {
				continue
			}
			compared++
			one := query.Selection{Subtrees: []string{"symbol:" + node.Name}, Domain: domain}
			why, err := p.Why(t.Context(), one.Subtrees[0], query.WhyOptions{Domain: domain})
			testenv.Must(t, err)
			part, err := p.Tree(t.Context(), query.TreeOptions{Selection: one, Retained: true})
			testenv.Must(t, err)
			if node.Bytes != why.RetainedBytes || node.Bytes != inTop[node.Name] || node.Bytes != part.Total {
				t.Errorf("%s in %s: the node has %d bytes, why %d, top %d and the retained selection %d",
					node.Name, domain, node.Bytes, why.RetainedBytes, inTop[node.Name], part.Total)
			}
		}
		if compared < 3 {
			t.Errorf("only %d symbols in %s", compared, domain)
		}
	}
}
