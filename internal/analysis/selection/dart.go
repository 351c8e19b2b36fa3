package selection

import (
	"slices"
	"strings"
)

// dartScheme starts the names of Dart's packages, files and scopes, as in "package:http/src/client.dart::Client".
const dartScheme = "package:"

// withDartAttempts adds, for a profile that has Dart packages, a second reading of each attempt.
func (x *Index) withDartAttempts(attempts []attempt) []attempt {
	texts := x.Profile.Strings
	if i, _ := slices.BinarySearch(texts, dartScheme); i == len(texts) || !strings.HasPrefix(texts[i], dartScheme) {
		return attempts
	}
	for _, a := range attempts {
		attempts = append(attempts, attempt{a.modules, withDartNames(a.clauses)})
	}
	return attempts
}

// withDartNames returns the clauses with the prefix "package:" read as a part of the name.
func withDartNames(clauses []clause) []clause {
	var read []clause
	isInName := false
	for _, c := range clauses {
		switch {
		case c.prefix == dartScheme:
			read, isInName = append(read, clause{text: dartScheme + c.text}), true
		case c.prefix == "" && isInName:
			read[len(read)-1].text += "::" + c.text
		default:
			read, isInName = append(read, c), false
		}
	}
	for i := range read {
		read[i].split()
	}
	return read
}
