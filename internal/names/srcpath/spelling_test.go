package srcpath

import (
	"slices"
	"testing"
)

func unify(s *Spellings, paths ...string) []string {
	s.Unify(func(yield func(*string) bool) {
		for i := range paths {
			if !yield(&paths[i]) {
				return
			}
		}
	})
	return paths
}

func TestWindowsPathsGetOneSpelling(t *testing.T) {
	var s Spellings
	got := unify(&s, "C:/src/net/socket.h", "C:/Src/Net/Socket.h", "C:/src/net/dns.h", "//Host/share/a.h", "//host/share/A.h", "/src/a.h", "/src/A.h", "")
	want := []string{"C:/Src/Net/Socket.h", "C:/Src/Net/Socket.h", "C:/Src/Net/dns.h", "//Host/share/A.h", "//Host/share/A.h", "/src/a.h", "/src/A.h", ""}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	// A later module follows the spellings of the first.
	got = unify(&s, "C:/SRC/NET/DNS.H", "C:/SRC/NEW.H")
	if want := []string{"C:/Src/Net/dns.h", "C:/Src/NEW.H"}; !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
