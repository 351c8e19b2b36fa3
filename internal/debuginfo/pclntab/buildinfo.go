package pclntab

import (
	"bytes"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// readBuildInfo returns the two texts of the build information that Go has written since
// release 1.18, or empty ones. The format is documented in debug/buildinfo, which would parse the container again.
func readBuildInfo(bin *objfile.Binary) (release, modules string) {
	const magic, headerSize = "\xff Go buildinf:", 32
	for i := range bin.Sections {
		s := &bin.Sections[i]
		if !strings.Contains(s.Permissions, "w") {
			continue
		}
		start := bytes.Index(bin.Contents(s), []byte(magic))
		if start < 0 {
			continue
		}
		c := cursor.Little(bin.Contents(s)[start:])
		c.Skip(headerSize)
		if release = cursor.String(c.Bytes(c.ULEB())); releaseNumber.MatchString(release) {
			return release, cursor.String(c.Bytes(c.ULEB()))
		}
	}
	return "", ""
}

var releaseNumber = regexp.MustCompile(`go1\.(\d+)`)

// release returns the minor version of the Go release that built the binary, or 0.
func (t *table) release() int {
	release, _ := readBuildInfo(t.Binary)
	match := releaseNumber.FindStringSubmatch(release)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1]) // a number that is too large gives the largest int
	return minor
}

// Modules returns the modules that "go version -m" lists for a binary, or nil if it has no such list.
// The strings point into the binary's data.
func Modules(bin *objfile.Binary) *debug.BuildInfo {
	const markerSize = 16 // the list lies between two markers
	_, text := readBuildInfo(bin)
	if len(text) < 2*markerSize {
		return nil
	}
	info, err := debug.ParseBuildInfo(text[markerSize : len(text)-markerSize])
	if err != nil {
		return nil
	}
	return info
}
