package e2e

import (
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

var (
	damagedCount = flag.Int("damaged", 72, "how many damaged inputs to try")
	damagedFirst = flag.Int("damaged-from", 0, "the number of the first damaged input")
)

// goVictims are too large to be committed or fuzzed, so each is built for the target that it names.
var (
	goVictims  = []string{"!linux/amd64", "!darwin/arm64", "!windows/386"}
	goPrograms = map[string][]byte{}
)

// nthDamaged returns the same input for the same number.
func nthDamaged(t testing.TB, n int) (victim string, data []byte) {
	t.Helper()
	r := rand.New(rand.NewPCG(uint64(n), 8))
	if kind := n % (len(victims) + 1); kind < len(victims) {
		victim = victims[kind][r.IntN(len(victims[kind]))]
		return victim, damage(r, intact(t, victim))
	}
	if victim = goVictims[r.IntN(len(goVictims))]; goPrograms[victim] == nil {
		goPrograms[victim] = testenv.ReadFile(t, testenv.GoProgram(t, victim[1:], "-ldflags=-s -w"))
	}
	return victim, damage(r, slices.Clone(goPrograms[victim]))
}

func TestDamagedInputs(t *testing.T) {
	profiles, warned, refusals := 0, 0, 0
	for n := *damagedFirst; n < *damagedFirst+*damagedCount; n++ {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			victim, data := nthDamaged(t, n)
			in, out := t.TempDir(), t.TempDir()
			o := capped(t, out, append([]string{"binsize-extract", "-q", "--offline", "-o", "p"}, layOut(t, in, victim, data)...)...)
			switch left := listing(t, out); {
			case o.ExitCode() == 1 && strings.Contains(o.stderr, "binsize-extract: "+in) && left == "":
				refusals++
				return
			case !o.Success() || left != "p":
				t.Fatalf("%s: %v, leaving %q\n%.3000s", victim, o.ProcessState, left, o.stderr)
			}
			profiles++
			warned += min(1, len(o.stderr))
			if o := capped(t, out, "binsize-query", "verify", "p"); !o.Success() {
				t.Fatalf("%s: verify: %v\n%.3000s", victim, o.ProcessState, o.stderr)
			}
			if n%3 != 0 {
				return
			}
			question := questions[n%len(questions)]
			if o := capped(t, out, append(strings.Fields(question), "p")...); !o.Success() && !o.refused() {
				t.Fatalf("%s: %s: %v\n%.3000s", victim, question, o.ProcessState, o.stderr)
			}
		})
	}
	t.Logf("%d profiles, %d of them with warnings, and %d refusals", profiles, warned, refusals)
}

// capped is run with 2 GiB of memory.
func capped(t *testing.T, dir string, line ...string) outcome {
	t.Helper()
	const kibibytes = 2 << 20
	// The race detector maps far more than it uses.
	if !testenv.Race() {
		line = limited("-d "+strconv.Itoa(kibibytes), line...)
	}
	o := run(t, dir, line...)
	// Linux lets the one allocation that crosses the limit pass.
	if peak := o.SysUsage().(*syscall.Rusage).Maxrss; peak > kibibytes {
		t.Errorf("%q took %d KiB", line, peak)
	}
	return o
}

// limited returns a command line that runs another under a limit of the shell's.
func limited(limit string, line ...string) []string {
	return append([]string{"/bin/sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, line...)
}

// damage cuts data or changes it in a few places.
func damage(r *rand.Rand, data []byte) []byte {
	if r.IntN(8) == 0 {
		return data[:r.IntN(len(data))]
	}
	// Most of a PDB or a Mach-O file is padding, so aim near the bytes that are not.
	var places []int
	for i, b := range data {
		if b != 0 && b != 0xff {
			places = append(places, i)
		}
	}
	for range 1 << r.IntN(5) {
		at := data[min(places[r.IntN(len(places))]+r.IntN(4), len(data)-1):]
		extreme := uint64(1)<<r.IntN(65) - r.Uint64N(2)
		switch r.IntN(6) {
		case 0:
			at[0] ^= 1 << r.IntN(8)
		case 1:
			at[0] = byte(r.Uint32())
		case 2:
			at[0] += byte(r.IntN(9) - 4)
		case 3:
			copy(at, binary.LittleEndian.AppendUint64(nil, extreme)[:1<<r.IntN(4)])
		case 4:
			copy(at, binary.AppendUvarint(nil, extreme))
		case 5:
			copy(at[:min(len(at), 1<<r.IntN(7))], data[places[r.IntN(len(places))]:])
		}
	}
	return data
}
