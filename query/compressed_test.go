package query_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

var download = query.Selection{Domain: format.DomainCompressed}

func TestRandomBytesCostTheirSizeAndZerosNothing(t *testing.T) {
	testenv.Linux(t)
	const size = 50_000
	random := rand.New(rand.NewPCG(1, 2))
	var source strings.Builder
	fmt.Fprintf(&source, "const unsigned char zeros[%d] = {0};\nconst unsigned char noise[] = {", size)
	for range size {
		fmt.Fprintf(&source, "%d,", random.IntN(256))
	}
	source.WriteString("};\nint main(int n, char **v) { return zeros[n] + noise[n]; }\n")
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "main.c"), []byte(source.String()), 0o600))
	testenv.RunIn(t, dir, "gcc", "main.c", "-o", "app")

	p := query.New(extracttest.Profile(t, filepath.Join(dir, "app"), attribute.Options{}))
	top, err := p.Top(t.Context(), query.TopOptions{Selection: download})
	testenv.Must(t, err)
	costs := map[string]int64{}
	for _, row := range top.Rows {
		costs[row.Name] = row.Bytes
	}
	// A block of DEFLATE has one code for all its bytes, so the noise shares the cost of its neighbours' codes.
	if cost := costs["noise"]; cost < size*99/100 || cost > size*102/100 {
		t.Errorf("%d random bytes cost %d", size, cost)
	}
	if cost := costs["zeros"]; cost == 0 || cost > size/100 {
		t.Errorf("%d zeros cost %d", size, cost)
	}
}

func TestTheDownloadSizeIsCloseToGzips(t *testing.T) {
	for _, fixture := range []string{"elf/mixed", "elf/wordcount", "libxul/libxul.so", "wasm/tally.wasm"} {
		p := query.New(extracttest.Profile(t, testenv.Fixture(t, fixture), attribute.Options{}))
		want := int64(len(testenv.Gzipped(string(testenv.ReadFixture(t, fixture)))))
		for _, by := range []query.Dimension{query.BySection, query.ByFile, query.BySymbol, query.ByLine} {
			top, err := p.Top(t.Context(), query.TopOptions{Selection: download, By: by})
			testenv.Must(t, err)
			var sum int64
			for _, row := range top.Rows {
				sum += row.Bytes
			}
			if sum != top.Total || sum < want*9/10 || sum > want*11/10 {
				t.Errorf("%s by %s: the rows add up to %d and the total is %d, but gzip gives %d", fixture, by, sum, top.Total, want)
			}
		}
	}
}

func TestAnOlderProfileHasNoDownloadSize(t *testing.T) {
	p, err := query.Open(testenv.Fixture(t, "v1/app.binsize"))
	testenv.Must(t, err)
	defer p.Close()
	sizes, err := p.Sizes(t.Context())
	testenv.Must(t, err)
	testenv.Equal(t, "size", sizes.Compressed, format.Optional[int64]{})
	for _, by := range []query.Dimension{query.BySection, query.ByFile, query.BySymbol} {
		if _, err := p.Top(t.Context(), query.TopOptions{Selection: download, By: by}); !errors.Is(err, format.ErrNoCosts) {
			t.Errorf("by %s: %v", by, err)
		}
	}
}
