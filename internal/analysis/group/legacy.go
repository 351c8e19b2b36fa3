package group

import (
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/column"
)

// Columns is [Dimension.Reads] for package reader.
func (d Dimension) Columns(inlined bool) []string { return column.Texts(d.Reads(inlined)) }

// Summarized is a trait.
func (d Dimension) Summarized() bool { return d.Traits().Summarized }

// Bytes is [format.Profile.RangeBytes].
func Bytes(p *format.Profile, domain format.Domain) []int64 { return p.RangeBytes(domain) }

// String implements pflag.Value.
func (d Dimension) String() string { return string(d) }

// Type implements pflag.Value.
func (Dimension) Type() string { return "DIM" }

// Set implements pflag.Value.
func (d *Dimension) Set(s string) error {
	if !Dimension(s).Exists() {
		return fmt.Errorf("want one of %s", Dimensions())
	}
	*d = Dimension(s)
	return nil
}
