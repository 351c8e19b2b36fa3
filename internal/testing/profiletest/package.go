package profiletest

import "github.com/binsize/binsize/format"

// Package returns the profile of a zip file with a version in the name of one folder. Each size is another power of two.
func Package(version string) *format.Profile {
	var b Builder
	library := func(name, arch string, draw, send int64) {
		b.Module(format.Module{Name: name, Format: "elf", Arch: arch, MemberOf: "app.apk"})
		b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true})
		b.Bytes(draw, Frame{Name: "app::draw()"})
		b.Bytes(send, Frame{Name: "net::send()"})
	}
	plain := func(name, kind string, size int64) {
		b.Module(format.Module{Name: name, Format: kind, MemberOf: "app.apk"})
		b.Section(format.Section{Name: "[file]", Pseudo: true})
		b.Fill(size, format.RangeContent)
	}
	library("lib/x86/libapp.so", "x86", 1, 2)
	library("lib/arm64-v8a/libapp.so", "arm64", 4, 8)
	plain("res/net/icon.png", format.FormatFile, 16)
	plain("res/lib/Logo.PNG", format.FormatFile, 32)
	plain("app-"+version+".info/NOTES-1.2", format.FormatFile, 64)
	plain("[zip structure]", format.FormatZip, 128)
	return b.Profile()
}
