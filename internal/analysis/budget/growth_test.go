package budget

import "testing"

func TestGrowth(t *testing.T) {
	for text, want := range map[string]int64{"1.5%": 150, "0.57 %": 57, "+2%": 200, "0%": 0, "0.019%": 1, "1 KiB": 1024, "0": 0} {
		if g, err := parseGrowth(text); err != nil || g.From(10000) != want {
			t.Errorf("%q allows %d of 10000 bytes (%v), want %d", text, g.From(10000), err, want)
		}
	}
	for _, text := range []string{"", "%", "1,5%", "-1%", "1.5", "NaN%", "1e9%", "5 kB%"} {
		if _, err := parseGrowth(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
