package query_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

// keptQuestions returns the questions that a level of detail can still answer.
func keptQuestions(level format.Detail) []query.TopOptions {
	questions := []query.TopOptions{{Sort: query.MeasureRetained}, {By: query.ByReach}}
	for _, by := range []query.Dimension{query.BySection, query.ByUnit, query.ByDir, query.ByFile, query.ByScope, query.ByPackage, query.ByDependency, query.BySymbol, query.ByGeneric} {
		for _, domain := range []format.Domain{format.DomainFile, format.DomainVM, format.DomainStripped, format.DomainCompressed} {
			questions = append(questions, query.TopOptions{By: by, ThenBy: query.ByModule, Selection: query.Selection{Domain: domain}})
		}
	}
	if level == format.DetailInlines {
		questions = append(questions, query.TopOptions{By: query.ByFunction}, query.TopOptions{By: query.ByFile, Selection: query.Selection{Inlined: true}})
	}
	return questions
}

func TestLessDetailKeepsTheOtherAnswers(t *testing.T) {
	for _, fixture := range []string{"elf/mixed", "elf/wordcount", "libxul/libxul.so"} {
		full := query.New(extracttest.Profile(t, testenv.Fixture(t, fixture), attribute.Options{}))
		for _, level := range []format.Detail{format.DetailInlines, format.DetailSymbols} {
			reduced, err := full.Reduce(t.Context(), level)
			testenv.Must(t, err)
			testenv.Must(t, reduced.Verify(t.Context()))
			testenv.Must(t, full.Verify(t.Context()))
			for _, question := range keptQuestions(level) {
				want, err := full.Top(t.Context(), question)
				testenv.Must(t, err)
				got, err := reduced.Top(t.Context(), question)
				testenv.Must(t, err)
				testenv.Equal(t, fmt.Sprintf("%s with %s: %+v", fixture, level, question), got, want)
			}
		}
	}
}

func TestLessDetailRefusesWhatItLacks(t *testing.T) {
	full := query.New(extracttest.Profile(t, testenv.Fixture(t, "elf/wordcount"), attribute.Options{}))
	p, err := full.Reduce(t.Context(), format.DetailSymbols)
	testenv.Must(t, err)
	for _, question := range []query.TopOptions{
		{By: query.ByLine},
		{Sort: query.MeasureInlined},
		{Sort: query.MeasureSites},
		{Selection: query.Selection{Inlined: true}},
		{Selection: query.Selection{Subtrees: []string{"line:wordcount.cpp:10"}}},
	} {
		_, err := p.Top(t.Context(), question)
		if _, lacks := errors.AsType[*format.DetailError](err); !lacks {
			t.Errorf("%+v: %v", question, err)
		}
	}
}
