package srcpath

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const registry = "/home/u/.cargo/registry/src/example.com-0123456789abcdef/"

func TestAbbreviate(t *testing.T) {
	for path, want := range map[string]string{
		registry + "regex-syntax-0.8.4/src/lib.rs":                     "regex-syntax 0.8.4/src/lib.rs",
		registry + "md-5-0.10.6":                                       "md-5 0.10.6",
		registry + "zstd-sys-2.0.9+zstd.1.5.5/zstd/lib/huf.c":          "zstd-sys 2.0.9+zstd.1.5.5/zstd/lib/huf.c",
		"/usr/share/cargo/registry/log-0.4.17/src/lib.rs":              "log 0.4.17/src/lib.rs",
		"C:/u/.cargo/git/checkouts/tk-0123456789abcdef/a1b2c3d/lib.rs": "tk a1b2c3d/lib.rs",
		"/home/u/go/pkg/mod/example.com/!big/a/v2@v2.1.0/b/c.go":       "example.com/Big/a/v2@v2.1.0/b/c.go",
		"/src/app-1.2.3/main.rs":                                       "/src/app-1.2.3/main.rs",
		"/home/me@v2/main.go":                                          "/home/me@v2/main.go",
	} {
		if got, _ := Abbreviate(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestInstalled(t *testing.T) {
	for path, want := range map[string]string{
		registry + "regex-1.10.6/src/lib.rs":                                   "regex 1.10.6",
		"/u/.cargo/git/checkouts/tk-0123456789abcdef/a1b2c3d/tk-io/src/lib.rs": "tk-io a1b2c3d",
		"regex-1.10.6/src/lib.rs":                                              "regex 1.10.6",
		"example.com/a@v1.0.0/a.c":                                             "example.com/a v1.0.0",
		"/u/.conan/data/zlib/1.3/_/_/build/1/inflate.c":                        "zlib 1.3",
		"/vcpkg/buildtrees/zlib/src/v1.3.1-2e5db616bf.clean/inflate.c":         "zlib 1.3.1",
		"/opt/homebrew/Cellar/fmt/10.2.1/include/fmt/core.h":                   "fmt 10.2.1",
		"/usr/include/boost/function.hpp":                                      "boost",
		"/usr/include/x86_64-linux-gnu/curl/curl.h":                            "curl",
		"/usr/include/zlib.h":                                                  "zlib",
		"/usr/include/x86_64-linux-gnu/bits/stdio2.h":                          "",
		"/usr/include/stdlib.h":                                                "",
		"/src/app/include/app/app.h":                                           "",
	} {
		if got, ok := Installed(path); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%s: got %q, %v, want %q", path, got, ok, want)
		}
	}
}

func TestVendored(t *testing.T) {
	for path, want := range map[string]string{
		"third_party/zlib-1.3/inflate.c":        "zlib 1.3",
		"third_party/skia/third_party/icu/a.cc": "icu",
		"third_party/rust/serde/src/lib.rs":     "serde",
		"build/_deps/fmt-src/src/format.cc":     "fmt",
		"node_modules/@tools/addon/napi.h":      "@tools/addon",
		"vendor/a.c":                            "",
		"external/src/main.c":                   "",
	} {
		if got, _ := Vendored(path); got.String() != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestIsStandardLibrary(t *testing.T) {
	for path, want := range map[string]bool{
		"/rustc/0123/library/core/src/fmt/mod.rs":                                      true,
		"/rust/deps/miniz_oxide-0.8.9/src/inflate/core.rs":                             true,
		"/cargo/registry/src/example.com-0123456789abcdef/gimli-0.27.3/src/read.rs":    true,
		"/cargo/registry/src/example.com-0123456789abcdef/regex-1.10.6/src/lib.rs":     false,
		registry + "miniz_oxide-0.8.9/src/inflate/core.rs":                             false,
		"/usr/include/c++/12/bits/stl_tree.h":                                          true,
		"C:/Microsoft Visual Studio/2022/VC/Tools/MSVC/14.44.35207/include/vector":     true,
		"C:/Microsoft Visual Studio/2022/VC/Tools/MSVC/14.44.35207/include/setjmpex.h": false,
	} {
		if got := IsStandardLibrary(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

const panicLocations = "no registry" + registry + "regex-1.10.6/src/lib.rs" +
	`C:\u\.cargo\registry\src\example.com-0123456789abcdef\md-5-0.10.6\src\lib.rs` +
	"/cargo/registry/src/example.com-0123456789abcdef/gimli-0.27.3/src/read.rs" +
	"/usr/local/cargo/registry/src/example.com-0123456789abcdef/memchr-2.7.4/src/lib.rsregistry"

func TestCratesIn(t *testing.T) {
	const want = "[regex 1.10.6 md-5 0.10.6 memchr 2.7.4]"
	if got := fmt.Sprint(slices.Collect(CratesIn(panicLocations))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzLibraries(f *testing.F) {
	f.Add(panicLocations)
	f.Add("/u/go/pkg/mod/example.com/!a@v1.0.0/third_party/rust/b/c.h")
	f.Fuzz(func(t *testing.T, path string) {
		if short, ok := Abbreviate(path); !ok && short != path {
			t.Errorf("%q became %q", path, short)
		}
		for crate := range CratesIn(path) {
			if !strings.Contains(path, crate.Name+"-"+crate.Version) {
				t.Errorf("%q has no %s", path, crate)
			}
		}
		Installed(path)
		Vendored(path)
		IsStandardLibrary(path)
	})
}
