package budget

import (
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/column"
)

// Verdict is the result of checking a budget.
type Verdict struct {
	Size
	// Stripped is set if the growth limit applies to the stripped file too.
	Stripped *Size
}

// Size is what a budget measures in one domain, and its limits in bytes.
type Size struct {
	Domain    format.Domain
	Bytes     int64
	Old       int64 // the size in the base, or 0 if there is no base
	MaxSize   format.Optional[int64]
	MaxGrowth format.Optional[int64] // null if there is no base
}

// Check measures a budget in the current build, and in the base unless that is
// nil. Without a base, growth is not checked.
func Check(b *Budget, current, base *Build) (Verdict, error) {
	if b.MaxSize == nil && b.MaxGrowth == nil {
		return Verdict{}, ErrNoLimit
	}
	p, err := current.Data.Load(column.Regions)
	if err != nil {
		return Verdict{}, err
	}
	domain, err := b.domain(p)
	if err != nil {
		return Verdict{}, err
	}
	size, err := measure(b, domain, current, base)
	if err != nil {
		return Verdict{}, err
	}
	// A whole region is known to exist, even if nothing is in it yet.
	if _, isRegion := b.namedRegions(p); !isRegion && !b.AllowEmpty {
		if err := checkTerms(b, domain, current, base); err != nil {
			return Verdict{}, err
		}
		if size.Bytes == 0 {
			return Verdict{}, &EmptyError{fmt.Errorf("%s has no bytes in the %s domain", b, domain)}
		}
	}
	if b.MaxSize != nil {
		var capacity int64
		if b.MaxSize.isPercentage() {
			if capacity, err = b.capacity(p, domain); err != nil {
				return Verdict{}, err
			}
		}
		size.MaxSize = format.Some(b.MaxSize.of(capacity))
	}

	// Debug info is often many times the size of the code, and would hide its growth.
	if size.MaxGrowth.Valid && b.hasDefaultDomain() && size.Domain == format.DomainFile {
		stripped, err := measure(b, format.DomainStripped, current, base)
		return Verdict{Size: size, Stripped: &stripped}, err
	}
	return Verdict{Size: size}, nil
}

// measure fills in all of a size but MaxSize.
func measure(b *Budget, domain format.Domain, current, base *Build) (Size, error) {
	bytes, err := current.size(b, domain)
	size := Size{Domain: domain, Bytes: bytes}
	if err != nil || base == nil {
		return size, err
	}
	if size.Old, err = base.size(b, domain); err != nil {
		return size, fmt.Errorf("in the base: %w", err)
	}
	if b.MaxGrowth != nil {
		size.MaxGrowth = format.Some(b.MaxGrowth.of(size.Old))
	}
	return size, nil
}
