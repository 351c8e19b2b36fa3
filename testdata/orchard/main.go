// Orchard has nested inlined calls, generic code and an interface. It imports
// nothing from the standard library, so that it builds quickly for any system.
package main

import fruit "example.com/orchard/fruit.v2"

type Basket struct {
	Apples []fruit.Apple
	Labels map[string]int
}

func (b *Basket) Weight() int { return len(b.Apples) }

type weighed interface{ Weight() int }

var shelf weighed

func pick(b *Basket, n int) {
	b.Apples = append(b.Apples, fruit.Grow(n))
}

//go:noinline
func harvest(b *Basket, n int) {
	for i := 0; i < n; i++ {
		pick(b, i)
	}
}

func main() {
	b := &Basket{Labels: map[string]int{}}
	shelf = b
	harvest(b, 3)
	println("the basket weighs", shelf.Weight(), fruit.First(b.Apples).Grams)
}
