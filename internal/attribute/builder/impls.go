package builder

import (
	"strings"

	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// placeTraitImpls corrects the crates of the Rust functions that implement a trait. The name
// "<a::T as b::Trait>::f" does not say which crate has the impl block, but the other functions in its folder do.
func placeTraitImpls(functions []distinctFunction, texts *textTable) {
	type crateInFolder struct{ crate, folder string }
	crates := map[crateInFolder]int32{}
	var impls []*distinctFunction
	for i := range functions {
		f := &functions[i]
		switch {
		case f.path == none || f.pkg == none || !strings.HasSuffix(texts.Values[f.path], ".rs"):
		case names.IsTraitImpl(texts.Values[f.name]):
			impls = append(impls, f)
		default:
			crates[crateInFolder{texts.Values[f.pkg], srcpath.Dir(texts.Values[f.path])}] = f.pkg
		}
	}
	for _, f := range impls {
		folder := srcpath.Dir(texts.Values[f.path])
		for crate := range names.Mentioned(texts.Values[f.name]) {
			if pkg, ok := crates[crateInFolder{crate, folder}]; ok {
				f.pkg = pkg
				break
			}
		}
	}
}
