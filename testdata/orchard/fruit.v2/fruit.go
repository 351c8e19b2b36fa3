// Package fruit is in a folder whose name has a dot, which symbols escape.
package fruit

type Apple struct{ Grams int }

var Grown int

func Grow(n int) Apple {
	count(n)
	return Apple{Grams: 100 + n}
}

func count(n int) {
	Grown += n
}

//go:noinline
func First[T any](all []T) T { return all[0] }
