package names

// MayBeMinified reports whether a name is short enough to be one that wasm-opt gave to an
// export. It hands those out in order, so the next build has them for other functions.
func MayBeMinified(name string) bool { return len(name) == 1 || len(name) == 2 }
