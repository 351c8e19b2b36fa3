package pdb

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// messagesWith reads a fixture that change has altered, and returns the warnings and any error.
func messagesWith(t *testing.T, change func(*File)) string {
	t.Helper()
	b, data := fixture(t, "x64")
	f, err := Open(data)
	testenv.Must(t, err)
	change(f)
	var warnings []error
	_, err = f.Reader(b)(newJob(func(err error) { warnings = append(warnings, err) }))
	return fmt.Sprint(err, warnings)
}

func TestTypesThatFormACycle(t *testing.T) {
	got := messagesWith(t, func(f *File) {
		// Each function takes a function like itself.
		records := [][]byte{record(leafArguments, 1, firstRecord+1)}
		for range 1000 {
			records = append(records, record(leafProcedure, 0, 0, firstRecord))
		}
		f.streams[typeStream] = *tableOf(records...)
	})
	if !strings.Contains(got, "limit of 24 levels") {
		t.Errorf("got %s", got)
	}
}

func TestModulesThatRepeatOneStream(t *testing.T) {
	got := messagesWith(t, func(f *File) {
		// A stream may list one page any number of times.
		for i := idStream + 1; i < len(f.streams); i++ {
			s := &f.streams[i]
			s.pages, s.size = append(s.pages[:len(s.pages):len(s.pages)], make([]byte, 4<<10)...), s.size+1<<10<<s.shift
		}
	})
	if !strings.Contains(got, "limit of 8 steps") {
		t.Errorf("got %.500s", got)
	}
}
