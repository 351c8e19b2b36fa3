package format

// Dependency is a crate, Go module or library of one module, or a name such as [OwnCode].
type Dependency struct {
	ModuleID   int32  `column:"module_id,refers=modules"`
	Name       string `column:"name"`
	Version    string `column:"version,null"`     // empty if unknown
	ImportPath string `column:"import_path,null"` // of a Go module: what the import paths of its packages start with
}

// Two values of [Dependency.Name]. Another is "C runtime".
const (
	OwnCode         = "your code"
	StandardLibrary = "standard library"
)

// String returns the name and the version, as in "regex-syntax 0.8.4".
func (d Dependency) String() string {
	if d.Version == "" {
		return d.Name
	}
	return d.Name + " " + d.Version
}
