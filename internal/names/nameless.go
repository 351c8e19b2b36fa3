package names

import (
	"fmt"
	"strconv"
	"strings"
)

// Nameless is the scope and the package of the functions that are known only by their address or index.
const Nameless = "[nameless functions]"

// AtAddress returns the name of a function that is known only by its address.
func AtAddress(address uint64) string { return fmt.Sprintf("sub_%x", address) }

// AtIndex returns the name of a WebAssembly function that is known only by its index.
func AtIndex(index uint32) string { return fmt.Sprintf("func[%d]", index) }

// IsNameless reports whether a name is one from [AtAddress] or [AtIndex].
func IsNameless(name string) bool {
	_, isNameless := FunctionNumber(name)
	return isNameless
}

// FunctionNumber is the inverse of [AtAddress] and [AtIndex].
func FunctionNumber(name string) (number uint64, isNameless bool) {
	if address, ok := strings.CutPrefix(name, "sub_"); ok {
		number, err := strconv.ParseUint(address, 16, 64)
		return number, err == nil && !isWord(address)
	}
	if index, ok := strings.CutPrefix(name, "func["); ok {
		number, err := strconv.ParseUint(strings.TrimSuffix(index, "]"), 10, 64)
		return number, err == nil
	}
	return 0, false
}

// isWord reports whether some hex digits are more likely the end of a real name, such as sub_32 or sub_add.
func isWord(digits string) bool {
	const maxShort = 3
	return len(digits) < maxShort || len(digits) == maxShort && !strings.ContainsAny(digits, "0123456789")
}
