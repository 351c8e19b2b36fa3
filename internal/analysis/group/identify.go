package group

import "github.com/binsize/binsize/format"

// Identify returns a function that tells which row of [By] holds range i. It is not safe for concurrent use.
func Identify(p *format.Profile, d Dimension, opts Options) func(i int) ID {
	k := d.keys(p, opts)
	known := map[int32]ID{}
	return func(i int) ID {
		key := k.of(i)
		id, ok := known[key]
		if !ok {
			row := k.named(key)
			id = row.ID()
			known[key] = id
		}
		return id
	}
}
