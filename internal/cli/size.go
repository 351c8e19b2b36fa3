package cli

import "github.com/binsize/binsize/internal/base/humanize"

// Size is a number of bytes that serves as a flag's value: flags.Var(&size, ...).
type Size int64

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	n, err := humanize.ParseSize(text)
	*s = Size(n)
	return err
}

// Type implements pflag.Value.
func (*Size) Type() string { return "SIZE" }

// String implements pflag.Value.
func (s *Size) String() string {
	if *s == 0 {
		return "0" // pflag shows no default for this
	}
	return humanize.Size(int64(*s))
}
