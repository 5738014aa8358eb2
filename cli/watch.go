package cli

import (
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"peerscope/presets"
	"peerscope/tui"
	"peerscope/world"
)

// watchCommand is the bare command, which opens the terminal UI.
func watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "peerscope [SCENARIO]",
		Short: "Watch peer-to-peer protocols live in the terminal",
		Long: "peerscope runs peer-to-peer protocols on one simulated population.\n\n" +
			"Without a command it shows SCENARIO live in the terminal; press ? there for the keys.\n" +
			"SCENARIO is a preset's name or a TOML file, and defaults to " + firstScenario + ".",
		Example: `  peerscope
  peerscope learn tour
  peerscope chord --set peers=64 --paused
  peerscope run mycoload`,
		Args:                       commandOrScenario,
		SuggestionsMinimumDistance: 2,
	}
	flags := addScenarioFlags(cmd)
	paused := cmd.Flags().Bool("paused", false, "start paused")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := append(args, firstScenario)[0]
		s, err := flags.loadWithRivals(name)
		if err != nil {
			return err
		}
		return watch(cmd, name, s, *paused)
	}
	return cmd
}

func watch(cmd *cobra.Command, name string, s *world.Scenario, paused bool) error {
	if _, err := tui.NewLesson(s); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if !stdoutIsTerminal() || !term.IsTerminal(os.Stdin.Fd()) {
		return fmt.Errorf("the live view needs a terminal; `peerscope run %s` works without one", name)
	}
	return failed(tui.Run(cmd.Context(), s, paused))
}

// commandOrScenario keeps a misspelt command from being reported as a missing preset.
func commandOrScenario(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		if _, err := presets.Load(args[0]); err != nil {
			return fmt.Errorf("unknown command %q; did you mean %s?", args[0], near[0]) //nolint:revive,staticcheck // it is a question
		}
	}
	return arguments(0, 1)(cmd, args)
}
