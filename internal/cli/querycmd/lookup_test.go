package querycmd

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// A program may send one address, and wait for its answer before it sends the next.
func TestLookupAnswersEachLineAsItArrives(t *testing.T) {
	profile := profiletest.Write(t, profiletest.Small())
	stdin, ask := io.Pipe()
	answers, stdout := io.Pipe()
	go func() {
		stdout.CloseWithError(Run([]string{"lookup", profile, "-f", "csv"}, stdin, stdout, io.Discard))
	}()
	defer ask.Close()
	lines := bufio.NewScanner(answers)
	expect := func(start string) {
		t.Helper()
		if !lines.Scan() || !strings.HasPrefix(lines.Text(), start) {
			t.Fatalf("got %q (%v), want %s", lines.Text(), lines.Err(), start)
		}
	}
	fmt.Fprintln(ask, "0x401000")
	expect("address,")
	expect("0x401000,.text,dwarf,main,")
	fmt.Fprintln(ask, "counter")
	expect("0x403000,.data,")
}

func TestLookupOfManyLinesIsOneDocument(t *testing.T) {
	const count = 2000
	profile := profiletest.Write(t, profiletest.Small())
	run := func(format string) string {
		var stdout strings.Builder
		stdin := strings.NewReader(strings.Repeat("0x401000\r\n", count))
		testenv.Must(t, Run([]string{"lookup", profile, "-f", format}, stdin, &stdout, io.Discard))
		return stdout.String()
	}
	var locations []locationJSON
	testenv.Must(t, json.Unmarshal([]byte(run("json")), &locations))
	testenv.Equal(t, "locations", len(locations), count)
	for format, headerLines := range map[string]int{"table": 1, "csv": 1, "markdown": 2} {
		testenv.Equal(t, format, strings.Count(run(format), "\n"), headerLines+count)
	}
}
