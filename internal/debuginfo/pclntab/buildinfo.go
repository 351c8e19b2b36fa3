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
	if bin.SeparateCode && bin.BuiltByGo() {
		return readWasmBuildInfo(bin)
	}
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

// readWasmBuildInfo finds the two texts in a WebAssembly module, which has no header for them.
// The markers around the list of modules are infoStart and infoEnd in cmd/go/internal/modload.
func readWasmBuildInfo(bin *objfile.Binary) (release, modules string) {
	const (
		startMarker = "\x30\x77\xaf\x0c\x92\x74\x08\x02\x41\xe1\xc1\x07\xe6\xd6\x18\xe6"
		endMarker   = "\xf9\x32\x43\x31\x86\x18\x20\x72\x00\x82\x42\x10\x41\x16\xd8\xf2"
	)
	if producers := bin.Section("producers"); producers != nil {
		release = string(releaseNumber.Find(bin.Contents(producers)))
	}
	data := cursor.String(bin.Data[bin.FileOffset:][:bin.FileSize])
	if start := strings.Index(data, startMarker+"path\t"); start >= 0 {
		if length := strings.Index(data[start:], endMarker); length >= 0 {
			modules = data[start : start+length+len(endMarker)]
		}
	}
	return release, modules
}

var releaseNumber = regexp.MustCompile(`go1\.(\d+)`)

// releaseOf returns the minor version of the Go release that built a binary, or 0.
func releaseOf(bin *objfile.Binary) int {
	release, _ := readBuildInfo(bin)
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
