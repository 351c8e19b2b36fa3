package main

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCopiesShareNoClassAndKeepTheirLength(t *testing.T) {
	u, n := newUnit(0), namer{rand.New(rand.NewPCG(1, 1)), map[string]bool{}}
	source := u.header.String() + u.source.String()
	declared := map[string]bool{}
	for range 20 {
		patched := string(u.patch([]byte(source), n.rename(u)))
		if len(patched) != len(source) || strings.Contains(patched, mark) {
			t.Fatalf("a copy has another length, or a placeholder:\n%s", patched)
		}
		for line := range strings.Lines(patched) {
			if strings.Contains(line, " : RefCounted<") {
				declared[line] = true
			}
		}
	}
	if len(declared) != 20*classesPerUnit {
		t.Errorf("20 copies declare %d classes, want %d each", len(declared), classesPerUnit)
	}
}
