package query_test

import (
	"context"
	"errors"
	"testing"

	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

func TestCheckErrorsAreTyped(t *testing.T) {
	p := query.New(profiletest.Small())
	check := func(ctx context.Context, b query.Budget) error {
		_, err := p.Check(ctx, []query.Budget{b}, query.CheckOptions{})
		return err
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, err := range map[error]error{
		query.ErrNoBase:       check(t.Context(), query.Budget{MaxGrowth: "1%"}),
		query.ErrNoCategories: check(t.Context(), query.Budget{MaxSize: "1", Category: "Network"}),
		query.ErrNoRegions:    check(t.Context(), query.Budget{MaxSize: "90%", Region: "FLASH"}),
		context.Canceled:      check(canceled, query.Budget{MaxSize: "1"}),
	} {
		if !errors.Is(err, want) {
			t.Errorf("the error is %v, want %v", err, want)
		}
	}

	err := check(t.Context(), query.Budget{MaxSize: "1", Selection: query.Selection{Subtrees: []string{"network"}}})
	_, isEmpty := errors.AsType[*query.EmptyBudgetError](err)
	noMatch, isNoMatch := errors.AsType[*query.NoMatchError](err)
	if !isEmpty || !isNoMatch {
		t.Fatalf("the error for a renamed folder is %#v", err)
	}
	testenv.Equal(t, "the nearest name", noMatch.Nearest[0], "net")
}

func TestCheckListsTheCauses(t *testing.T) {
	result, err := query.New(profiletest.Small()).Check(t.Context(), []query.Budget{{MaxSize: "1000"}, {MaxSize: "999"}}, query.CheckOptions{By: query.BySection})
	testenv.Must(t, err)
	held, exceeded := result.Verdicts[0], result.Verdicts[1]
	if result.OK() || !held.OK() || held.Largest != nil || exceeded.Largest.Rows[0].Name != ".text" {
		t.Errorf("the verdicts are %+v and %+v", held, exceeded)
	}
}
