package stacktest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/binsize/binsize/internal/names/srcpath"
)

// Symbolize runs llvm-symbolizer, and returns its stack for each address with
// the names as the compiler wrote them. The stack is empty for an address that it
// does not know or crashes at.
func Symbolize(ctx context.Context, tool, binary string, addresses []uint64, flags ...string) ([]Stack, error) {
	stacks, err := run(ctx, tool, binary, addresses, flags)
	if err != nil || !slices.ContainsFunc(stacks, hasRelativePath) {
		return stacks, err
	}
	unjoined, err := run(ctx, tool, binary, addresses, append([]string{"--relativenames"}, flags...))
	if err != nil {
		return nil, err
	}
	for i, stack := range stacks {
		for j := range min(len(stack), len(unjoined[i])) {
			stack[j].Unjoined = unjoined[i][j].File
		}
	}
	return stacks, nil
}

func hasRelativePath(s Stack) bool {
	return slices.ContainsFunc(s, func(f Frame) bool { return f.Line > 0 && !srcpath.IsAbs(f.File) })
}

func run(ctx context.Context, tool, binary string, addresses []uint64, flags []string) ([]Stack, error) {
	var stacks []Stack
	for len(stacks) < len(addresses) {
		var input bytes.Buffer
		for _, address := range addresses[len(stacks):] {
			fmt.Fprintf(&input, "%#x\n", address)
		}
		cmd := exec.CommandContext(ctx, tool, append([]string{"--obj=" + binary, "--output-style=JSON", "--no-demangle"}, flags...)...)
		cmd.Stdin, cmd.Env = &input, append(os.Environ(), "DEBUGINFOD_URLS=", "LLVM_DISABLE_SYMBOLIZATION=1")
		output, runErr := cmd.Output()
		more, err := parse(output)
		if err != nil {
			return nil, err
		}
		stacks = append(stacks, more...)
		if len(stacks) < len(addresses) {
			if cmd.ProcessState == nil || cmd.ProcessState.Exited() || ctx.Err() != nil {
				return nil, fmt.Errorf("%s stopped early: %w", tool, runErr)
			}
			stacks = append(stacks, nil) // it crashed at this address, so start again after it
		}
	}
	return stacks, nil
}

func parse(output []byte) ([]Stack, error) {
	var stacks []Stack
	for line := range bytes.Lines(output) {
		var answer struct {
			Error  struct{ Message string }
			Symbol []struct {
				FunctionName, FileName string
				Line                   int
			}
		}
		if err := json.Unmarshal(line, &answer); err != nil {
			return nil, fmt.Errorf("llvm-symbolizer printed %q: %w", line, err)
		}
		if answer.Error.Message != "" {
			return nil, fmt.Errorf("llvm-symbolizer: %s", answer.Error.Message)
		}
		var stack Stack
		for _, f := range answer.Symbol {
			stack = append(stack, Frame{Function: f.FunctionName, File: f.FileName, Line: f.Line})
		}
		if len(stack) == 1 && stack[0].Function == "" {
			stack = nil
		}
		stacks = append(stacks, stack)
	}
	return stacks, nil
}
