// Package sketch sums up a sequence in 63 bits, from which the similarity of two sequences can be estimated.
//
// The similarity is the Jaccard index of their sets of n-grams. The sketch is a
// MinHash with one hash function and 63 bins (Li, Owen and Zhang, "One Permutation
// Hashing"), of which it keeps one bit each (Li and König, "b-Bit Minwise Hashing").
//
// Profiles store sketches, and only those that were made in the same way can be
// compared. So a change to this package needs a column with another name.
package sketch

import (
	"math"
	"math/bits"
)

// Bits is the length of a sketch. It leaves out the sign bit, so a sketch is never negative.
const Bits = 63

// Of returns the sketch of a sequence. Its n-grams are four elements long.
func Of(sequence []uint16) int64 {
	const empty = math.MaxUint64
	var least [Bits]uint64
	for bin := range least {
		least[bin] = empty
	}
	var gram uint64
	for _, element := range sequence {
		gram = gram<<16 | uint64(element)
		hash := mix(gram)
		bin := (hash & math.MaxUint32) * Bits >> 32
		least[bin] = min(least[bin], hash)
	}

	// An empty bin takes the value of the next one that is not, and draws another bit from it.
	next := uint64(empty)
	for bin := Bits - 1; bin >= 0; bin-- {
		if least[bin] != empty {
			next = least[bin]
		}
	}
	var sketch int64
	for bin := Bits - 1; bin >= 0; bin-- {
		if least[bin] != empty {
			next = least[bin]
		}
		sketch |= int64(mix(next) & (1 << bin))
	}
	return sketch
}

// Distance returns the number of bits in which two sketches differ. For
// sequences with the Jaccard index j, it is (1-j) * Bits/2 on average.
func Distance(a, b int64) int { return bits.OnesCount64(uint64(a ^ b)) }

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
