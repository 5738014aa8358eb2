package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"peerscope/presets"
	"peerscope/world"
)

// completeScenario offers the presets, and files once what is typed starts no preset's name.
func completeScenario(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var offers []cobra.Completion
	for _, name := range presets.Names() {
		if !strings.HasPrefix(name, typed) {
			continue
		}
		if s, err := presets.Get(name); err == nil {
			offers = append(offers, cobra.CompletionWithDesc(name, firstSentence(s.About)))
		}
	}
	return offers, cobra.ShellCompDirectiveDefault
}

func completeSetting(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var offers []cobra.Completion
	for _, setting := range world.NewScenario().AllSettings() {
		if strings.HasPrefix(typed, setting.Key+"=") {
			for _, word := range setting.Choices {
				offers = append(offers, setting.Key+"="+word)
			}
			return offers, cobra.ShellCompDirectiveNoFileComp
		}
	}
	for _, setting := range world.NewScenario().AllSettings() {
		offers = append(offers, cobra.CompletionWithDesc(setting.Key+"=", setting.Help))
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func firstSentence(text string) string {
	first, _, _ := strings.Cut(strings.Join(strings.Fields(text), " "), ". ")
	return strings.TrimSuffix(first, ".")
}
