package convert

import (
	"math/bits"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/base/memory"
)

// detail is how finely a node's bytes are told apart, finest first. That is
// also the order in which detail is given up.
type detail uint8

const (
	byInstruction detail = iota
	byAddress
	byLine
	byNode
)

// A class is a size on a scale with 16 steps to each doubling.
type class uint16

const (
	// headStart lets any other node outlast an inlined call of 16 times its size.
	headStart = 64
	classes   = 1024 + headStart
)

func classOf(size int64) class {
	shift := max(0, bits.Len64(uint64(size))-5)
	return class(shift*16 + int(size>>shift))
}

// least returns the smallest size in a class.
func (c class) least() int64 {
	shift := max(0, int(c)/16-1)
	return int64(int(c)-shift*16) << shift
}

// A plan says how much is given up. No function has more than its detail, and
// functions below its class have the next coarser one. At byNode there is none
// coarser, and nodes below the class are folded instead.
type plan struct {
	detail detail
	class  class
}

// sizes has what plans compare with their class, for each node.
type sizes struct {
	own  []class // decides whether the node is folded; 0 if --max-depth or --min-bytes folds it
	body []class // of the function whose code it is part of; 0 outside code
}

func (j *job) measureNodes() sizes {
	t := j.tree
	weights := t.Weights()
	if j.opts.Format == HTML {
		weights = htmlWeights(t)
	}
	s := sizes{own: memory.Zeros[class](t.Len()), body: memory.Zeros[class](t.Len())}
	allowed, inCode := t.Within(j.opts.MaxDepth, j.opts.MinBytes), memory.Zeros[bool](t.Len())
	var folded, foldedBytes int64
	for n := int32(1); int(n) < t.Len(); n++ {
		parent, own := t.Parent[n], classOf(weights[n])
		inCode[n] = inCode[parent]
		switch t.Kind[n] {
		case tree.KindSection:
			inCode[n] = t.ProfileOf(n).Sections[t.Ref[n]].Kind == format.SectionCode
		case tree.KindFunction:
			if inCode[n] {
				s.body[n] = own
			}
		case tree.KindInlined:
			s.body[n] = s.body[parent]
		}
		switch {
		case parent != tree.Root && !allowed(n):
			folded++
			if s.own[parent] != 0 {
				foldedBytes += weights[n]
			}
		case t.Kind[n] == tree.KindInlined:
			s.own[n] = max(own, 1)
		default:
			s.own[n] = own + headStart
		}
	}
	if folded > 0 {
		j.notef("--max-depth or --min-bytes folded %s of %s nodes (%s) into their parents",
			humanize.Count(folded), humanize.Count(int64(t.Len()-1)), humanize.Size(foldedBytes))
	}
	return s
}

// keeps reports whether a node remains, provided that its parent does.
func (s sizes) keeps(p plan, n int32) bool {
	return s.own[n] != 0 && (p.detail != byNode || s.own[n] >= p.class)
}

func (s sizes) detail(p plan, n int32) detail {
	if p.detail != byNode && s.body[n] < p.class {
		return p.detail + 1
	}
	return p.detail
}

// losses lists what a plan gives up, of all that the finest has.
func (p plan) losses(finest detail) string {
	names := [...]string{byInstruction: "single instructions", byAddress: "addresses", byLine: "lines"}
	lost := append([]string(nil), names[finest:p.detail]...)
	switch {
	case p.class == 0:
	case p.detail != byNode && p.class == 1:
		lost = append(lost, names[p.detail]+" outside code")
	case p.detail != byNode:
		lost = append(lost, names[p.detail]+" in functions under "+humanize.Size(p.class.least()))
	default:
		lost = append(lost, "inlined calls under "+humanize.Size(p.class.least()))
		if p.class > headStart+1 {
			lost = append(lost, "functions and groups under "+humanize.Size((p.class-headStart).least()))
		}
	}
	if last := len(lost) - 1; last > 0 {
		return strings.Join(lost[:last], ", ") + " and " + lost[last]
	}
	return strings.Join(lost, "")
}
