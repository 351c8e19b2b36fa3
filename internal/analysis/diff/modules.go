package diff

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// MatchModules returns, for each module of the old build that the new one has, its
// name there. Versions and hashes may differ in any part of a name, and where each
// build has one module, those two match whatever they are called. The names are
// those of [group.ModuleNames].
func MatchModules(before, after *format.Profile) map[string]string {
	return matchModules(modulesOf(before), modulesOf(after))
}

func modulesOf(p *format.Profile) []item {
	items := make([]item, len(p.Modules))
	for id, name := range group.ModuleNames(p) {
		items[id] = item{name: name, size: p.Modules[id].FileSize, class: p.Modules[id].Checksum}
	}
	return items
}

func matchModules(before, after []item) map[string]string {
	if len(before) == 1 && len(after) == 1 {
		return map[string]string{before[0].name: after[0].name}
	}
	m := newMatcher(before, after)
	m.pass(itemName, ifAlone)
	// The first key keeps libz.so.1 apart from libz.so.1.2.3, and the second lets a version get longer.
	shapes := elementCache{}
	m.pass(func(it item) string { return shapes.of(it.name) }, ifAloneOrBySize)
	m.pass(func(it item) string { return versionShape.ReplaceAllString(shapes.of(it.name), "") }, ifAloneOrBySize)
	m.pass(contents, ifAlone)
	if len(m.before) == 0 || len(m.after) == 0 {
		return m.matches
	}

	// Any other number may be a version too, as in python312.dll, unless it counts files, as in icon7.png.
	unnumbered := func(it item) string { return strings.Map(dropDigit, it.name) }
	isSeries := map[string]bool{}
	for _, items := range [][]item{before, after} {
		seen := make(map[string]bool, len(items))
		for _, it := range items {
			key := unnumbered(it)
			isSeries[key] = isSeries[key] || seen[key]
			seen[key] = true
		}
	}
	m.pass(unnumbered, func(before, after []item, pair func(old, current item)) {
		if !isSeries[unnumbered(before[0])] {
			ifAlone(before, after, pair)
		}
	})
	return m.matches
}

// contents is the key of a file that was only renamed.
func contents(it item) string {
	if it.class == "" || it.size == 0 {
		return ""
	}
	return it.class + " " + strconv.FormatInt(it.size, 10)
}

func dropDigit(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

// placeholder stands for a hash, or for one number of a version.
const placeholder = "\x00"

var (
	// memberVersion is a dotted version with its pre-release tag, that of a shared library, or a Python tag.
	memberVersion = regexp.MustCompile(`\d+(\.\d+)+([-.]?(a|b|rc|alpha|beta|dev|post)\.?\d+)*|\.so\.\d+(\.\d+)*|\b(cpython-|cp|pypy|pp|python)\d+(\.\d+)*`)
	versionNumber = regexp.MustCompile(`\d+`)
	// versionShape is what is left of a version or a hash in a shape.
	versionShape = regexp.MustCompile(`([-_.]?(v|a|b|rc|alpha|beta|dev|post)?\.?` + placeholder + `)+`)
	// hexHash is what webpack, Cargo and auditwheel put in a name. It may be followed by a letter, and is then none.
	hexHash = regexp.MustCompile(`(^|[-_.~])[0-9a-f]{6,}[0-9A-Za-z]*`)
	// shortHash is the eight letters and digits that Vite, Rollup and esbuild put before the extension.
	shortHash = regexp.MustCompile(`([-.])([\w-]{8})((\.[a-z][a-z0-9]*)+)$`)
)

// An elementCache holds the shapes of the names of folders and files, which repeat in a package.
type elementCache map[string]string

// of returns a path with a placeholder for each hash and each number of a version.
func (c elementCache) of(path string) string {
	elements := strings.Split(path, "/")
	for i, element := range elements {
		if _, ok := c[element]; !ok {
			c[element] = shapeOf(element)
		}
		elements[i] = c[element]
	}
	return strings.Join(elements, "/")
}

func shapeOf(name string) string {
	name = memberVersion.ReplaceAllStringFunc(name, func(version string) string {
		return versionNumber.ReplaceAllString(version, placeholder)
	})
	name = hexHash.ReplaceAllStringFunc(name, func(match string) string {
		digits := strings.TrimLeft(match, "-_.~")
		if !isHexHash(digits) {
			return match
		}
		return strings.TrimSuffix(match, digits) + placeholder
	})
	if parts := shortHash.FindStringSubmatch(name); parts != nil && looksRandom(parts[2]) {
		return strings.TrimSuffix(name, parts[0]) + parts[1] + placeholder + parts[3]
	}
	return name
}

// isHexHash tells a hash from a word such as "facade" and from a serial number such as "000123".
func isHexHash(word string) bool {
	const certain = 8
	if strings.Trim(word, "0123456789abcdef") != "" {
		return false
	}
	return len(word) >= certain || strings.ContainsAny(word, "0123456789") && strings.ContainsAny(word, "abcdef")
}

// looksRandom reports whether a word has capitals after its first letter, which few words in the names of files have.
func looksRandom(word string) bool { return word[1:] != strings.ToLower(word[1:]) }
