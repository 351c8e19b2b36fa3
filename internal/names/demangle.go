// Package names turns symbols into readable names and takes those apart: into
// scopes, a package, the template they instantiate, and a form that is the
// same in every build.
//
// Apart from [Demangle] and [TryDemangle], the functions take readable names,
// because the names in PDBs, Breakpad files and Go binaries were never mangled.
// All are safe for concurrent use.
package names

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/binsize/binsize/internal/names/itanium"
	"github.com/binsize/binsize/internal/names/msvc"
	"github.com/binsize/binsize/internal/names/swift"
)

// Back-references let a short symbol stand for an exponentially long name, so both are limited.
const (
	maxSymbol   = 1 << 16
	maxNameLog2 = 20
)

// ErrLimit says why a symbol that may be well formed stays mangled.
var ErrLimit = fmt.Errorf("past the limit of %d KiB mangled or %d MiB demangled, or too complex", maxSymbol>>10, 1<<maxNameLog2>>20)

var errNotMangled = errors.New("not a mangled name")

// Demangle returns the readable name of a C++, Rust or Swift symbol, and any other
// symbol as it is. It drops Rust's hashes, ELF versions, the decorations of C
// names on Windows, and the suffixes with which compilers mark the parts and
// clones of a function.
func Demangle(raw string) string {
	name, _ := TryDemangle(raw)
	return name
}

// TryDemangle is like [Demangle], but also returns [ErrLimit] if the symbol stays mangled because of a limit.
func TryDemangle(raw string) (string, error) {
	symbol := raw
	if imported, ok := strings.CutPrefix(symbol, "__imp_"); ok && imported != "" {
		symbol = imported
	}
	// In MSVC's mangled names and its names for constants, "@" is part of the name.
	if strings.IndexByte(symbol, '@') >= 0 && !hasAnyPrefix(symbol, "?", "__real@", "__xmm@", "__ymm@", "__zmm@") {
		symbol = trimVersion(trimStackSize(symbol))
	}
	name, err := demangleSymbol(symbol)
	switch {
	case err == nil:
		return name, nil
	case errors.Is(err, ErrLimit), errors.Is(err, itanium.ErrTooComplex), errors.Is(err, msvc.ErrTooComplex), errors.Is(err, swift.ErrTooComplex):
		return trimClone(symbol), ErrLimit
	}
	if isLiteral(symbol) {
		return symbol, nil
	}
	name = trimRustHashes(trimClone(symbol))
	if (name == "anon" || name == "l_anon") && len(symbol) > len(name)+minHash { // Rust's anon.HASH.N
		return "anonymous constant", nil
	}
	return name, nil
}

func demangleSymbol(symbol string) (string, error) {
	if hasAnyPrefix(symbol, "__Z", "__R", "_$") {
		symbol = symbol[1:] // Mach-O and 32-bit Windows add an underscore
	}
	switch {
	case len(symbol) > maxSymbol && hasAnyPrefix(symbol, "?", "_Z", "_R", "___Z", "$"):
		return "", ErrLimit
	case swift.IsMangled(symbol):
		return swift.Demangle(symbol)
	case strings.HasPrefix(symbol, "?"):
		return msvc.Demangle(symbol)
	case strings.HasPrefix(symbol, "_Z"):
		return demangleItanium(trimSuffixes(symbol))
	case strings.HasPrefix(symbol, "_R"):
		return demangleRustV0(trimSuffixes(symbol))
	case strings.HasPrefix(symbol, "___Z"):
		if end := strings.LastIndex(symbol, "_block_invoke"); end > 0 {
			function, err := demangleItanium(symbol[len("__"):end])
			return blockPrefix + function, err
		}
	}
	return "", errNotMangled
}

const blockPrefix = "invocation function for block in "

// demangleItanium demangles a C++ symbol, or one in Rust's legacy scheme, which looks
// like a C++ variable whose name is a hash. It tries the fast demangler first, then
// the library, and last GCC's variant of the grammar.
func demangleItanium(symbol string) (string, error) {
	name, err := itanium.Demangle(symbol)
	hash := len(symbol) - len("17h0123456789abcdefE")
	isRust := hash > 0 && strings.HasPrefix(symbol[hash:], "17h")
	if err == nil && !isRust {
		return name, nil
	}
	if !errors.Is(err, itanium.ErrTooComplex) {
		name, err = demangleWithLibrary(symbol)
		if err == nil || errors.Is(err, ErrLimit) {
			return name, err
		}
	}
	return itanium.DemangleGCC(symbol)
}

func demangleWithLibrary(symbol string) (name string, err error) {
	defer func() {
		if recover() != nil {
			name, err = "", errNotMangled
		}
	}()
	name, err = demangle.ToString(symbol, demangle.NoClones, demangle.MaxLength(maxNameLog2))
	switch {
	case err != nil || name == "":
		return "", errNotMangled
	case len(name) >= 1<<maxNameLog2:
		return "", ErrLimit
	}
	return name, nil
}

// trimStackSize undoes the decorations of Windows' calling conventions: "_f@8", "@f@8" and "f@@8".
func trimStackSize(symbol string) string {
	at := strings.LastIndexByte(symbol, '@')
	if at < 1 || !isNumber(symbol[at+1:]) {
		return symbol
	}
	name, isVectorcall := strings.CutSuffix(symbol[:at], "@")
	if !isVectorcall && (name[0] == '_' || name[0] == '@') && !strings.HasPrefix(name, "_Z") {
		name = name[1:]
	}
	if name == "" || !isWords(name, "") {
		return symbol
	}
	return name
}

// trimVersion drops "@GLIBC_2.2.5" or "@@Base".
func trimVersion(symbol string) string {
	at := strings.IndexByte(symbol, '@')
	if at <= 0 {
		return symbol
	}
	version := strings.TrimPrefix(symbol[at+1:], "@")
	if version == "" || version == "plt" || isDigit(version[0]) || !isWords(symbol[:at], ".") || !isWords(version, ".-+") {
		return symbol
	}
	return symbol[:at]
}

// trimSuffixes drops a series such as ".part.0.cold" from the end of a symbol.
// The rest may have dots too, as Rust's legacy names and GCC's "._anon_1" do.
func trimSuffixes(symbol string) string {
	if !strings.Contains(symbol, ".") { // many times faster than a search from the end
		return symbol
	}
	for last := true; ; last = false {
		dot := strings.LastIndexByte(symbol, '.')
		if dot <= 0 || !isSuffix(symbol[dot+1:], last) {
			return symbol
		}
		symbol = symbol[:dot]
	}
}

// isSuffix reports whether a compiler appends the word to the name of a part or a clone of a function.
func isSuffix(word string, last bool) bool {
	switch word {
	case "cold", "localalias", "__part", "argprom", "argelim":
		return true
	case "part", "isra", "constprop", "lto_priv", "llvm", "__uniq", "clone", "specialized", "lto", "simdclone":
		return !last // a number follows
	}
	return isNumber(word) || len(word) >= minHash && isHex(word)
}

// trimClone drops the suffixes of a name that is not mangled. Go's names have
// similar endings, such as "os.clone". So it drops them only if a C identifier
// remains, or from a suffix that only a compiler would write.
func trimClone(name string) string {
	head := trimSuffixes(name)
	if len(head) == len(name) || isWords(head, "") {
		return head
	}
	for _, mark := range []string{".__uniq.", ".llvm.", ".lto_priv."} {
		if i := strings.Index(name[len(head):], mark); i >= 0 {
			return name[:len(head)+i]
		}
	}
	return name
}
