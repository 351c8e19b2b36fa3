package format

// FormatDart is the [Module.Format] of the objects that the profile of a Dart snapshot lists.
const FormatDart = "dart"

// The values of [Module.Format] for the modules that are not binaries.
const (
	// FormatFile is a member of a package that is not a binary. It has one section, or none if it is empty.
	FormatFile = "file"

	// These are the structure of a package: its headers, its index, and whatever else lies between its members.
	FormatZip = "zip"
	FormatTar = "tar"
	FormatDeb = "deb"
)

// IsStructure reports whether the module is the structure of a package, and not one of its members.
func (m *Module) IsStructure() bool {
	return m.Format == FormatZip || m.Format == FormatTar || m.Format == FormatDeb
}

// IsBinary reports whether the module is compiled code, as opposed to another
// file of a package or the package's structure.
func (m *Module) IsBinary() bool { return m.Format != FormatFile && !m.IsStructure() }

// Payload is data that was appended to a binary, or packed into it, after it was linked.
type Payload struct {
	ModuleID   int32  `column:"module_id,refers=modules"`
	Kind       string `column:"kind"` // such as [PayloadZip]
	FileOffset int64  `column:"file_offset"`
	Size       int64  `column:"size"` // as it lies in the file

	// Section names the module's section that holds the payload. The files in it,
	// if they are known, are that section's symbols.
	Section string `column:"section,null"`
	// Folder is set instead if the payload was read as modules of its own, whose
	// names start with it. They are not part of the module's FileSize.
	Folder string `column:"folder,null"`
}

// The values of [Payload.Kind].
const (
	PayloadZip         = "zip"
	PayloadTar         = "tar"
	PayloadPyInstaller = "pyinstaller" // a Python interpreter, and the program's modules and libraries
	PayloadDart        = "dart"        // the AOT snapshot that "dart compile exe" adds to the Dart runtime
	PayloadBinary      = "binary"      // another executable or library
	PayloadUnknown     = "unknown"
)
