package archive_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func names(t *testing.T, dir string) (all []string) {
	t.Helper()
	releases, err := archive.List(dir, "")
	testenv.Must(t, err)
	for _, r := range releases {
		all = append(all, r.Name)
	}
	return all
}

func TestAnyNameInVersionOrder(t *testing.T) {
	want := []string{
		"nightly 2026/01/02", "..", "日本", "a/../../b", `C:\x?*"`, "CON", "NULL", "x=y%20+z'.",
		"0.9", "1.9", "1.10a1", "1.10a2", "1.10a10", "1.10b1", "1.10-rc.1", "1.10", "1.10-hotfix", "v1.10.1", "V2", "10", "2026-01-02",
	}
	dir := filepath.Join(t.TempDir(), "sizes")
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(want)) {
		r, err := archive.Add(dir, "../app", want[i], false, profiletest.Small())
		testenv.Must(t, err)
		if filepath.Dir(filepath.Dir(r.Dir)) != dir {
			t.Errorf("%q went to %s", want[i], r.Dir)
		}
	}
	if got := names(t, dir); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	for _, bad := range []string{"", "\xff", strings.Repeat("/", 100)} {
		if _, err := archive.Slot(dir, "app", bad, false); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
	t.Run("DuckDB", func(t *testing.T) {
		got := testenv.DuckDB(t, dir, "-list", "SELECT string_agg(release, '|' ORDER BY ordinal) FROM releases WHERE product = '../app'")
		if got != strings.Join(want, "|")+"\n" {
			t.Errorf("got %s", got)
		}
	})
}

func TestParallelJobs(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "sizes")
	var jobs sync.WaitGroup
	var added atomic.Int32
	for _, release := range strings.Fields("1 2 3 4 1 2 3 4 1 2 3 4") {
		jobs.Go(func() {
			if _, err := archive.Add(dir, "app", release, false, profiletest.Small()); err == nil {
				added.Add(1)
			} else if !errors.Is(err, archive.ErrReleaseExists) {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	top, _ := os.ReadDir(dir)
	releases, _ := os.ReadDir(filepath.Join(dir, "product=app"))
	if added.Load() != 4 || len(names(t, dir)) != 4 || len(top) != 2 || len(releases) != 4 {
		t.Errorf("%d jobs succeeded, and left %v and %v", added.Load(), top, releases)
	}
}
