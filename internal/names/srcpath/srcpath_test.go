package srcpath

import (
	"slices"
	"strings"
	"testing"
)

func TestJoin(t *testing.T) {
	for _, c := range []struct{ dir, file, want string }{
		{"", "", ""},
		{"/src", "a/../b.c", "/src/b.c"},
		{"/", "a.c", "/a.c"},
		{"/src", "/usr/include/a.h", "/usr/include/a.h"},
		{"./build", "../a.c", "a.c"},
		{".", "../a.c", "../a.c"},
		{`c:\src`, `lib\a.c`, "C:/src/lib/a.c"},
		{`C:\src`, `..\..\a.c`, "C:/a.c"},
		{"/src", `D:\a.c`, "D:/a.c"},
		{`\\host\share`, "a.c", "//host/share/a.c"},
		{"", `\\?\C:\a.c`, "C:/a.c"},
	} {
		if got := Join(c.dir, c.file); got != c.want {
			t.Errorf("Join(%q, %q) = %q, want %q", c.dir, c.file, got, c.want)
		}
	}
}

func TestParts(t *testing.T) {
	for _, c := range []struct{ path, dir, base, parts string }{
		{"", "", "", ""},
		{"a.c", ".", "a.c", "a.c"},
		{"/a.c", "/", "a.c", "a.c"},
		{"/src/lib/a.c", "/src/lib", "a.c", "src lib a.c"},
		{"C:/a.c", "C:/", "a.c", "C: a.c"},
		{`C:\src\a.c`, `C:\src`, "a.c", "C: src a.c"},
	} {
		if Dir(c.path) != c.dir || Base(c.path) != c.base || !slices.Equal(Split(c.path), strings.Fields(c.parts)) {
			t.Errorf("%q: got %q, %q and %q", c.path, Dir(c.path), Base(c.path), Split(c.path))
		}
	}
}

func TestRel(t *testing.T) {
	for path, want := range map[string]string{"/src/a/b.c": "a/b.c", "/src": ".", "/srcs/b.c": "/srcs/b.c", "b.c": "b.c"} {
		if got := Rel("/src", path); got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}

func TestCommonRoot(t *testing.T) {
	for paths, want := range map[string]string{
		"":                                     "",
		"/a.c":                                 "",
		"/usr/include/a.h":                     "",
		"/app/src/a.c":                         "/app/src",
		"/app/src/a.c /app/src/b.c /app/s/c.c": "/app",
		"/app/a.c /app/lib/b.c /usr/include/a.h /usr/include/b.h /usr/include/c.h ../sysdeps/start.S": "/app",
		"/home/me/app/src/main.rs /home/me/.cargo/registry/src/x/a-1.0.0/lib.rs /rustc/1/a.rs":        "/home/me/app/src",
		"/build/app/a.c /build/app/lib/b.c /build/zlib/c.c /opt/x/d.h":                                "/build/app",
		"src/a.c src/lib/b.c /opt/x/d.h":                                                              "src",
		"/src/a.c /src/b.c /lib/c.c /inc/d.h":                                                         "",
		"src/a.c lib/b.c":                                                                             "",
		"D:/a/app/a.c D:/a/app/lib/b.c C:/sdk/x.h D:/a/vctools/crt/c.c":                               "D:/a/app",
	} {
		if got := CommonRoot(strings.Fields(paths)); got != want {
			t.Errorf("%s: got %q, want %q", paths, got, want)
		}
	}
}

func FuzzPaths(f *testing.F) {
	f.Add(`c:\src\..\a.c`, "//host/b.c", "/home/me/c.c")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		paths := []string{Clean(a), Clean(b), Clean(c)}
		if again := Clean(paths[0]); again != paths[0] {
			t.Errorf("%q is cleaned to %q and then %q", a, paths[0], again)
		}
		root := CommonRoot(paths)
		if root != "" && !slices.ContainsFunc(paths, func(p string) bool { return Rel(root, p) != p }) {
			t.Errorf("%q holds none of %q", root, paths)
		}
	})
}
