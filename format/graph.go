package format

import "cmp"

// ReferenceKind says how one symbol refers to another.
type ReferenceKind uint8

// The kinds of reference.
const (
	ReferenceOther ReferenceKind = iota
	ReferenceCall
	ReferenceJump
	ReferenceFallthrough // its code runs on into the next symbol
	ReferenceAddress     // its code takes the address, or loads or stores there
	ReferencePointer     // its data holds the address
	ReferenceOffset      // its data holds the distance to the address
	ReferenceException   // its exception table names a handler, a type or a personality routine
	ReferenceMethod      // it is a Go type with that method
	ReferenceSection     // the two are in one input section, which the linker keeps as a whole
)

// RootKind says why a symbol is kept whether or not anything refers to it.
type RootKind uint8

// The kinds of root.
const (
	RootOther          RootKind = iota
	RootEntry                   // the entry point
	RootExport                  // other modules can use it
	RootInitializer             // it runs at start-up
	RootFinalizer               // it runs at exit
	RootThreadCallback          // it runs when a thread starts or ends
	RootVector                  // it is or is in the table of interrupt handlers
	RootTable                   // it is in a WebAssembly table
	RootRuntime                 // the loader or the language's runtime finds it by other means
)

// Reach says which roots lead to a symbol.
type Reach uint8

// The values of [Symbols.Reach].
const (
	ReachUnknown     Reach = iota // its module has no reference graph
	ReachReached                  // a root other than an export does
	ReachExportsOnly              // only exports do
	ReachUnreached                // none does: it is dead, or a reference to it was missed
)

var (
	reaches        = []string{"unknown", "reached", "exports_only", "unreached"}
	referenceKinds = []string{"other", "call", "jump", "fallthrough", "address", "pointer", "offset", "exception", "method", "section"}
	rootKinds      = []string{"other", "entry", "export", "initializer", "finalizer", "thread_callback", "vector", "table", "runtime"}
)

// String returns the text that the tables store.
func (k ReferenceKind) String() string { return word(referenceKinds, k) }

// String returns the text that the tables store.
func (k RootKind) String() string { return word(rootKinds, k) }

// String returns the text that the tables store.
func (r Reach) String() string { return word(reaches, r) }

// ParseReach is the inverse of [Reach.String]. An unknown value is [ReachUnknown].
func ParseReach(s string) Reach { return parseWord(reaches, s, ReachUnknown) }

// ParseReferenceKind is the inverse of [ReferenceKind.String]. An unknown value is [ReferenceOther].
func ParseReferenceKind(s string) ReferenceKind { return parseWord(referenceKinds, s, ReferenceOther) }

// ParseRootKind is the inverse of [RootKind.String]. An unknown value is [RootOther].
func ParseRootKind(s string) RootKind { return parseWord(rootKinds, s, RootOther) }

func (ReferenceKind) count() int { return len(referenceKinds) }
func (Reach) count() int         { return len(reaches) }
func (RootKind) count() int      { return len(rootKinds) }

// checkReferences checks the order of the references and the roots, as far as they are loaded.
func (p *Profile) checkReferences() error {
	t := &p.References
	for i, to := range t.ToID {
		if to == t.FromID[i] {
			return rowError("references", i, "a symbol refers to itself")
		}
		if i > 0 && cmp.Or(cmp.Compare(t.FromID[i-1], t.FromID[i]), cmp.Compare(t.ToID[i-1], to)) >= 0 {
			return rowError("references", i, "it is repeated or out of order")
		}
	}
	for i := 1; i < p.Roots.Len(); i++ {
		if p.Roots.SymbolID[i] < p.Roots.SymbolID[i-1] {
			return rowError("roots", i, "it is out of order")
		}
	}
	return nil
}
