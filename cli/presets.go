package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"peerscope/internal/table"
	"peerscope/presets"
)

func init() { register(presetsCommand) }

func presetsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "presets",
		Short: "List the built-in scenarios",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q; `peerscope presets show NAME` prints a preset", args[0])
			}
			return nil
		},
	}
	out := formatFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		rows := table.New("name", "about")
		for _, name := range presets.Names() {
			s, err := presets.Get(name)
			if err != nil {
				return failed(err)
			}
			rows.Add(name, s.About)
		}
		return out.print(result{Rows: rows, Text: func(w io.Writer) error { return rows.WriteWrapped(w, textWidth()) }})
	}
	cmd.AddCommand(showCommand())
	return cmd
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show SCENARIO",
		Short:   "Print a preset or a file as a complete, commented scenario file",
		Example: "  peerscope presets show mycoload --set peers=5000 > mine.toml",
		Args:    arguments(1, 1),
	}
	flags := addScenarioFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := flags.loadWithRivals(args[0])
		if err != nil {
			return err
		}
		_, err = cmd.OutOrStdout().Write(s.TOML())
		return failed(err)
	}
	return cmd
}
