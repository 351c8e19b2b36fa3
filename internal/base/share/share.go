// Package share divides a whole number in proportion, so that the parts add up to it exactly.
package share

import "math/bits"

// Of returns total * part / whole, rounded down, without overflow. No argument
// may be negative. A part that is the whole or more gets the total, unless it is 0.
func Of(total, part, whole int64) int64 {
	switch {
	case part <= 0:
		return 0
	case part >= whole:
		return total
	}
	hi, lo := bits.Mul64(uint64(total), uint64(part))
	quotient, _ := bits.Div64(hi, lo, uint64(whole))
	return int64(quotient)
}

// Divide sets each of parts to its weight's share of total. The two slices may be
// the same. If all weights are 0, so are the parts.
//
// It rounds the running sum, not each part. So merging consecutive weights gives the sum of their parts.
func Divide(parts []int64, total int64, weights []int64) {
	var whole int64
	for _, weight := range weights {
		whole += weight
	}
	var weighed, given int64
	for i, weight := range weights {
		weighed += weight
		due := Of(total, weighed, whole)
		parts[i] = due - given
		given = due
	}
}
