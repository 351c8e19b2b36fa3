// Package e2e tests the commands as users run them. Each file in testdata is a
// script for github.com/rogpeppe/go-internal/testscript, which can use:
//
//	exec binsize-query ...   any of the three commands
//	$TESTDATA                the module's testdata folder
//	$ROOT                    the module's root
//	small PATH               write the profile of profiletest.Small
//	status N COMMAND ...     like exec, but the exit code must be N
//	sums                     the JSON on stdout has rows that add up to its total
//	changes                  the same for the old, new and delta of a diff
//	snippet PAGE LANG FILE   write a page's first fenced block of a language to a file
//	follow PAGE              run a page's sh blocks, all in one shell
//	need TOOL ...            skip without an outside tool, or fail if CI is "true"
//
// To rewrite the golden files in the scripts, run go test ./internal/testing/e2e -update.
package e2e
