package budget

import "testing"

func TestLimit(t *testing.T) {
	for text, want := range map[string]int64{"1.5%": 150, "0.57 %": 57, "+2%": 200, "0%": 0, "0.019%": 1, "1 KiB": 1024, "0": 0} {
		limit, err := ParseLimit(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := limit.of(10000); got != want {
			t.Errorf("%q allows %d of 10000 bytes, want %d", text, got, want)
		}
	}
	for _, text := range []string{"", "%", "1,5%", "-1%", "1.5", "NaN%", "1e9%", "5 kB%"} {
		if _, err := ParseLimit(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
