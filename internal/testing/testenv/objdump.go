package testenv

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var instructionLine = regexp.MustCompile(`(?m)^ *([0-9a-f]+): ([0-9a-f ]+)\t(\S+)`)

// Instructions returns the length of the instruction at each address of a binary, as llvm-objdump has it.
func Instructions(t testing.TB, binary string) map[uint64]int {
	t.Helper()
	lengths := map[uint64]int{}
	var prefix uint64 // objdump gives x86's lock a line of its own
	for _, line := range instructionLine.FindAllStringSubmatch(Run(t, "llvm-objdump", "-d", "-z", binary), -1) {
		address, err := strconv.ParseUint(line[1], 16, 64)
		if err != nil {
			t.Fatal(err)
		}
		length := len(strings.ReplaceAll(line[2], " ", "")) / 2
		if line[3][0] != '.' && line[3] != "<unknown>" { // as in ".word"
			lengths[address-prefix] += length
		}
		if prefix = 0; line[3] == "lock" && length == 1 {
			prefix = 1
		}
	}
	return lengths
}
