package budget

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
)

const regionPrefix = "region:"

// regionSelector is a selector that is limited to one memory region.
type regionSelector struct {
	region string
	others []string // the selector's other names, of which the first may be a module
}

// regions returns the region of each of the budget's selectors. It returns nil
// unless all of them have one.
func (b *Budget) regions() []regionSelector {
	var selectors []regionSelector
	for _, subtree := range b.subtrees() {
		names := strings.Split(strings.TrimSpace(subtree), "::")
		i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, regionPrefix) })
		if i < 0 {
			return nil
		}
		region := strings.TrimPrefix(names[i], regionPrefix)
		selectors = append(selectors, regionSelector{region, slices.Delete(names, i, i+1)})
	}
	return selectors
}

// find returns the indexes of the profile's regions that the selector names, and
// whether it takes all their bytes.
func (s regionSelector) find(p *format.Profile) (regions []int, whole bool) {
	modules := slices.Repeat([]bool{true}, len(p.Modules))
	whole = len(s.others) == 0
	if len(s.others) > 0 {
		if named := selection.Modules(p, s.others[0]); slices.Contains(named, true) {
			modules, whole = named, len(s.others) == 1
		}
	}
	for i, region := range p.Regions {
		if modules[region.ModuleID] && region.Name == s.region {
			regions = append(regions, i)
		}
	}
	return regions, whole
}

// namedRegions returns the regions that the budget's selectors name, each once,
// and whether the budget is for those regions as the linker counts them.
func (b *Budget) namedRegions(p *format.Profile) (regions []format.Region, whole bool) {
	whole = b.hasDefaultDomain() && !b.Retained && b.Category == "" && len(b.Selection.Include)+len(b.Selection.Exclude) == 0
	var indexes []int
	for _, selector := range b.regions() {
		found, all := selector.find(p)
		indexes = append(indexes, found...)
		whole = whole && all && len(found) > 0
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		regions = append(regions, p.Regions[i])
	}
	return regions, whole && len(regions) > 0
}

// regionsOfDomain returns the regions that hold any of the flash or the RAM domain.
func regionsOfDomain(p *format.Profile, domain format.Domain) []format.Region {
	type key struct {
		module int32
		name   string
	}
	holds := map[key]bool{}
	for i := range p.Sections {
		s := &p.Sections[i]
		region := s.Region
		if domain == format.DomainFlash {
			region = cmp.Or(s.LoadRegion, s.Region)
		}
		if domain.Count(s, s.Size, s.Zerofill) > 0 {
			holds[key{s.ModuleID, region}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Regions), func(r format.Region) bool { return !holds[key{r.ModuleID, r.Name}] })
}

// domain returns the domain that the budget's size is measured in.
func (b *Budget) domain(p *format.Profile) (format.Domain, error) {
	regions, whole := b.namedRegions(p)
	if !b.hasDefaultDomain() || len(regions) == 0 {
		return b.Selection.Domain, nil
	}
	ram, flash := regionsOfDomain(p, format.DomainRAM), regionsOfDomain(p, format.DomainFlash)
	var domains []format.Domain
	for _, region := range regions {
		switch {
		case slices.Contains(ram, region):
			domains = append(domains, format.DomainRAM)
		case slices.Contains(flash, region):
			domains = append(domains, format.DomainFlash)
		default: // such as an EEPROM
			domains = append(domains, format.DomainVM)
		}
	}
	switch {
	case len(slices.Compact(domains)) == 1:
		return domains[0], nil
	case whole:
		return format.DomainVM, nil
	}
	return 0, errors.New("this budget has regions of both flash and RAM; give it a domain, or split it")
}

// capacity returns the size that a percentage in max_size is taken of.
func (b *Budget) capacity(p *format.Profile, domain format.Domain) (int64, error) {
	var regions []format.Region
	switch {
	case len(b.regions()) > 0:
		regions, _ = b.namedRegions(p)
	case domain == format.DomainFlash || domain == format.DomainRAM:
		regions = regionsOfDomain(p, domain)
	default:
		return 0, fmt.Errorf("a size of %s needs a memory region, or the domain flash or ram", b.MaxSize)
	}
	if len(p.Regions) == 0 {
		return 0, fmt.Errorf("cannot tell how much %s is: %w", b.MaxSize, group.ErrNoRegions)
	}
	if len(regions) == 0 && !b.AllowEmpty {
		return 0, fmt.Errorf("cannot tell how much %s is: no memory region holds %s", b.MaxSize, b)
	}
	var total int64
	for _, region := range regions {
		// Each module is linked by itself, so one could overflow while the sum fits.
		if region.ModuleID != regions[0].ModuleID {
			return 0, fmt.Errorf("cannot tell how much %s is: several modules have such a region; select one, as in %s::%s%s",
				b.MaxSize, p.Modules[region.ModuleID].Name, regionPrefix, region.Name)
		}
		total += region.Size
	}
	return total, nil
}
