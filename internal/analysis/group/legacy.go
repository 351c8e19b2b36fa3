package group

import "github.com/binsize/binsize/format"

// Bytes is [format.Profile.RangeBytes].
func Bytes(p *format.Profile, domain format.Domain) []int64 { return p.RangeBytes(domain) }
