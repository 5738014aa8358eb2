package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/lab"
	"peerscope/lessons"
	"peerscope/world"
	"peerscope/world/scenario"
)

// scenarioFlags are the changes that a command makes to its SCENARIO.
type scenarioFlags struct {
	cmd      *cobra.Command
	settings *[]string
}

// addScenarioFlags adds --set, --seed and --cycles, and completion of the arguments.
func addScenarioFlags(cmd *cobra.Command) scenarioFlags {
	f := scenarioFlags{cmd, cmd.Flags().StringArray("set", nil, "change a setting, as `KEY=VALUE` (repeatable)")}
	cmd.Flags().String("seed", "", "short for --set seed=`N`")
	cmd.Flags().String("cycles", "", "short for --set cycles=`N`")
	cmd.ValidArgsFunction = completeScenario
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("set", completeSetting))
	return f
}

// varyFlag adds --vary, whose values lab.ParseGrid reads.
func varyFlag(cmd *cobra.Command) *[]string {
	axes := cmd.Flags().StringArray("vary", nil, "try each value of a setting, as `KEY=A,B,C` or a range such as 1..5 or 0.1..0.9:0.2 (repeatable)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("vary", completeSetting))
	return axes
}

// load returns a preset or a scenario file with the flags applied, and prints
// its notes. It is for a command that runs one scenario.
func (f scenarioFlags) load(name string, more ...string) (*world.Scenario, error) {
	s, err := f.read(name, more...)
	if err != nil {
		return nil, err
	}
	f.dropRivals(s)
	note(f.cmd, s.Notes()...)
	return s, nil
}

// loadWithRivals is load for a command that takes rivals too.
func (f scenarioFlags) loadWithRivals(name string) (*world.Scenario, error) {
	s, err := f.read(name)
	if err != nil {
		return nil, err
	}
	note(f.cmd, s.Notes()...)
	live := !f.cmd.HasParent() || f.cmd.Name() == "serve"
	if live && slices.ContainsFunc(f.assignments(), func(assignment string) bool { return keyOf(assignment) == "cycles" }) {
		note(f.cmd, "cycles has no effect, because a live run goes on until you stop it")
	}
	return s, nil
}

// assignments returns the flags in the form KEY=VALUE.
func (f scenarioFlags) assignments() []string {
	settings := slices.Clone(*f.settings)
	for _, key := range []string{"seed", "cycles"} {
		if flag := f.cmd.Flag(key); flag.Changed {
			settings = append(settings, key+"="+flag.Value.String())
		}
	}
	return settings
}

// read leaves the notes to its caller. More holds further assignments.
func (f scenarioFlags) read(name string, more ...string) (*world.Scenario, error) {
	settings := append(f.assignments(), more...)
	for i, assignment := range settings {
		overrides := func(later string) bool { return keyOf(later) == keyOf(assignment) && later != assignment }
		if j := slices.IndexFunc(settings[i+1:], overrides); j >= 0 {
			note(f.cmd, fmt.Sprintf("%.60s has no effect, because %.60s overrides it", assignment, settings[i+1+j]))
		}
	}
	s, err := lessons.Load(name, settings...)
	playsLessons := !f.cmd.HasParent() || slices.Contains([]string{"run", "serve", "show"}, f.cmd.Name())
	if err == nil && len(s.Steps) > 0 && !playsLessons {
		note(f.cmd, f.cmd.Name()+" leaves out this lesson's steps; `peerscope run` plays them")
		s.Steps = nil
	}
	return s, err
}

func keyOf(assignment string) string {
	key, _, _ := strings.Cut(assignment, "=")
	return strings.ToLower(strings.TrimSpace(key))
}

// readBase is read for a scenario of which a grid will make variants.
func (f scenarioFlags) readBase(name string, grid lab.Grid) (*world.Scenario, error) {
	// The file may be readable only with a column that the grid names.
	files := slices.DeleteFunc(grid.Settings(0), func(assignment string) bool { return !scenario.ReadsFile(keyOf(assignment)) })
	for _, assignment := range f.assignments() {
		if key := keyOf(assignment); slices.Contains(grid.Keys(), key) && !scenario.ReadsFile(key) {
			note(f.cmd, fmt.Sprintf("%.60s has no effect, because --vary overrides it", assignment))
		}
	}
	return f.read(name, files...)
}

func (f scenarioFlags) dropRivals(s *world.Scenario) {
	if len(s.Rivals) > 0 {
		note(f.cmd, f.cmd.Name()+" leaves out this scenario's rivals; `peerscope compare` runs them too")
		s.Rivals = nil
	}
}
