package diff

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
)

func withModules(names ...string) *format.Profile {
	p := &format.Profile{}
	for _, name := range names {
		p.Modules = append(p.Modules, format.Module{Name: name, FileSize: 100})
	}
	return p
}

func TestModulesArePairedAcrossVersions(t *testing.T) {
	want := map[string]string{
		"d3d9.dll":      "d3d9.dll",
		"d3d11.dll":     "d3d11.dll",
		"python312.dll": "python313.dll",
		"libz.so.1":     "libz.so.2",
		"libz.so.1.2.9": "libz.so.2.0.1",

		"lib/arm64-v8a/libx-1.9.so":                    "lib/arm64-v8a/libx-1.10.so",
		"lib/x86_64/libx-1.9.so":                       "lib/x86_64/libx-1.10.so",
		"pkg-2.9.dist-info/METADATA":                   "pkg-2.10.1rc1.dist-info/METADATA",
		"pkg/_core.cpython-312-x86_64-linux-gnu.so":    "pkg/_core.cpython-313-x86_64-linux-gnu.so",
		"pkg.libs/libgfortran-040039e1.so.5.0.0":       "pkg.libs/libgfortran-daac5196.so.5.0.0",
		"tool-v1.2.3-linux/bin/tool":                   "tool-v1.3.0-linux/bin/tool",
		"BOOT-INF/lib/guava-31.1-jre.jar/a/Main.class": "BOOT-INF/lib/guava-32.0.1-jre.jar/a/Main.class",
		"assets/index-BxK3p_9a.js":                     "assets/index-Dq7ZmW2c.js",
		"static/main.3fa9c1d2.css":                     "static/main.77b0e4aa.css",
		"icon1.png":                                    "icon1.png",
	}
	before := strings.Fields("gone icon2.png lib/x86/liby.so")
	after := strings.Fields("added icon3.png lib/x86_64/liby.so")
	for old, current := range want {
		before, after = append(before, old), append(after, current)
	}
	if diff := cmp.Diff(want, MatchModules(withModules(before...), withModules(after...))); diff != "" {
		t.Error(diff)
	}
}

func TestRenamedFileIsPairedByItsContents(t *testing.T) {
	before, after := withModules("res/a.png", "res/b.png"), withModules("res/c.png", "res/d.png")
	before.Modules[0].Checksum, before.Modules[1].Checksum = "same", "old"
	after.Modules[0].Checksum, after.Modules[1].Checksum = "new", "same"
	if diff := cmp.Diff(map[string]string{"res/a.png": "res/d.png"}, MatchModules(before, after)); diff != "" {
		t.Error(diff)
	}
}
