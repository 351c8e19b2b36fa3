// Package dependency decides whose each symbol and compile unit is: the user's
// own, a crate's, a Go module's, a library's, the standard library's or the C runtime's.
//
// The evidence is, best first: a Go package's import path, the file that defines
// a function, the crate or namespace in its name, and the unit or static library
// that it was linked from. Without any, a symbol has no dependency.
//
// Extraction stores the result with [Fill]. [Of] derives it again, by the same
// rules, for a profile that lacks it.
package dependency

import (
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// The names of the dependencies that are not a third party's crate, module or library.
const (
	Own      = format.OwnCode
	Standard = format.StandardLibrary
	Runtime  = names.CRuntime
)

var (
	unknown  = format.Dependency{}
	own      = format.Dependency{Name: Own}
	standard = format.Dependency{Name: Standard}
	runtime  = format.Dependency{Name: Runtime}
)

func library(p srcpath.Package) format.Dependency {
	return format.Dependency{Name: p.Name, Version: p.Version}
}

// IsToolchain reports whether a row's name is that of the standard library or the C runtime.
func IsToolchain(name string) bool { return name == Standard || name == Runtime }

// versionWord matches a version number or an abbreviated commit.
var versionWord = regexp.MustCompile(`^(v?\d[\w.+-]*|[0-9a-f]{7,40})$`)

// Split takes apart the name of a row, such as "regex-syntax 0.8.4". The version may be empty.
func Split(row string) (name, version string) {
	space := strings.LastIndexByte(row, ' ')
	if space < 0 || !versionWord.MatchString(row[space+1:]) {
		return row, ""
	}
	return row[:space], row[space+1:]
}

// majorVersion matches the end of a Go module's path from its second major version on.
var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

// Key returns a text that is the same for all versions and spellings of the dependency in a row.
func Key(row string) string {
	name, _ := Split(row)
	return names.CrateIdentifier(majorVersion.ReplaceAllString(name, ""))
}

// Matches reports whether text names a row: whole, or without its version.
// A crate may be spelled with hyphens or underscores.
func Matches(text, row string) bool {
	wantedName, wantedVersion := Split(text)
	name, version := Split(row)
	return names.SamePackage(wantedName, name) && (wantedVersion == "" || wantedVersion == version)
}
