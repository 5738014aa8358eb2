package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/internal/table"
	"peerscope/internal/tomlfile"
	"peerscope/lessons"
	"peerscope/tui"
	"peerscope/tui/draw"
	"peerscope/world"
)

func init() { register(learnCommand) }

func learnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn [LESSON]",
		Short: "List the lessons, or open one",
		Long: "List the lessons, or open one in the terminal. LESSON is a built-in lesson's name or a\n" +
			"scenario file with steps. Other commands know a built-in one as " + lessons.Prefix + "NAME.",
		Example: `  peerscope learn tour
  peerscope learn lookup --print > mine.toml
  peerscope run mine.toml`,
		Args: arguments(0, 1), ValidArgsFunction: cobra.FixedCompletions(lessons.Names(), cobra.ShellCompDirectiveDefault),
	}
	out := formatFlag(cmd)
	asFile := cmd.Flags().Bool("print", false, "print a built-in lesson's file, as a start for your own")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 && *asFile:
			return errors.New("--print needs a lesson's name")
		case len(args) == 0:
			return listLessons(out)
		case cmd.Flags().Changed("format"):
			return errors.New("--format is for the list of lessons; `peerscope run` checks one and takes it too")
		}
		name := strings.TrimPrefix(args[0], lessons.Prefix)
		if !*asFile {
			return openLesson(cmd, name)
		}
		file, err := lessons.File(name)
		if err != nil {
			return err
		}
		_, err = cmd.OutOrStdout().Write(file)
		return failed(err)
	}
	return cmd
}

func listLessons(out output) error {
	rows := table.New("name", "about")
	for _, name := range lessons.Names() {
		s, err := lessons.Get(name)
		if err != nil {
			return failed(err)
		}
		rows.Add(name, s.About)
	}
	return out.print(result{Rows: rows, Text: func(w io.Writer) error {
		err := rows.WriteWrapped(w, textWidth())
		fmt.Fprintln(w, "\nOpen one with `peerscope learn NAME`. They build on each other in this order, and need no paper.")
		return err
	}})
}

func openLesson(cmd *cobra.Command, name string) error {
	if slices.Contains(lessons.Names(), strings.ToLower(name)) {
		name = lessons.Prefix + name
	}
	s, err := lessons.Load(name)
	switch {
	case (err != nil || len(s.Steps) == 0) && !strings.ContainsAny(name, `./\`):
		return tomlfile.Unknown("lesson", name, lessons.Names())
	case err != nil:
		return err
	case len(s.Steps) == 0 && !slices.ContainsFunc(s.Events, func(e world.Event) bool { return e.Text != "" }):
		return fmt.Errorf("%s has no [[steps]], so it is no lesson; `peerscope %[1]s` shows it", name)
	}
	note(cmd, s.Notes()...)
	return watch(cmd, name, s, false)
}

// checkLesson plays a lesson without a screen, and prints what came of each expectation.
func checkLesson(out output, s *world.Scenario) error {
	for _, flag := range []string{"samples", "per-peer", "cycles"} {
		if out.cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s does not apply to a lesson, whose steps say how it runs", flag)
		}
	}
	w, verdicts, err := lessons.Play(out.cmd.Context(), s, tui.CheckScene)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	rows, missed := table.New("step", "cycle", "metric", "value", "expected", "result", "meaning"), 0
	for _, v := range verdicts {
		word := "met"
		if !v.Met {
			word, missed = "missed", missed+1
		}
		rows.Add(v.Step, v.Cycle, v.Key, v.Value, v.Event().Bounds(), word, v.Text)
	}
	object := summaryJSON(s, w.Summary())
	object.Set("checks", rows)
	err = out.print(result{
		Rows: rows, JSON: object,
		Text: func(text io.Writer) error {
			fmt.Fprintf(text, "%s: %s, %d of %d checks met\n\n", table.Printable(s.Name), draw.Plural(len(s.Steps), "step"), len(verdicts)-missed, len(verdicts))
			return rows.WriteWrapped(text, textWidth())
		},
	})
	if err != nil || missed == 0 {
		return err
	}
	first := verdicts[slices.IndexFunc(verdicts, func(v lessons.Verdict) bool { return !v.Met })]
	return failed(fmt.Errorf("%d missed, the first in step %d: %s is %s, and should be %s", missed, first.Step, first.Key, table.Text(first.Value), first.Event().Bounds()))
}
