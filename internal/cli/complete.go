package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The annotations under which a flag keeps the values that the shell completes.
const (
	oneOfKey  = "binsize_one_of"
	listOfKey = "binsize_list_of"
)

// Complete makes the shell complete the value of a registered flag with one of choices.
func Complete(flags *pflag.FlagSet, name string, choices ...string) {
	flags.Lookup(name).Annotations = map[string][]string{oneOfKey: choices}
}

// CompleteList is [Complete] for a flag that takes several choices with commas between them.
func CompleteList(flags *pflag.FlagSet, name string, choices ...string) {
	flags.Lookup(name).Annotations = map[string][]string{listOfKey: choices}
}

func registerChoices(command *cobra.Command) {
	command.Flags().VisitAll(func(f *pflag.Flag) {
		var complete cobra.CompletionFunc
		if choices := f.Annotations[oneOfKey]; choices != nil {
			complete = cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
		} else if choices := f.Annotations[listOfKey]; choices != nil {
			complete = listCompletions(choices)
		} else {
			return
		}
		_ = command.RegisterFlagCompletionFunc(f.Name, complete) // it fails only for an unknown or repeated flag
	})
}

// listCompletions completes what follows the last comma with the choices that are not in the list yet.
func listCompletions(choices []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		head := typed[:strings.LastIndexByte(typed, ',')+1]
		chosen := strings.Split(head, ",")
		var completions []string
		for _, choice := range choices {
			if !slices.Contains(chosen, choice) {
				completions = append(completions, head+choice)
			}
		}
		return completions, cobra.ShellCompDirectiveNoFileComp
	}
}
