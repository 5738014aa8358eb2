package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"peerscope/hunt"
	"peerscope/internal/safefile"
	"peerscope/internal/table"
	"peerscope/internal/version"
	"peerscope/lab/sweep"
	"peerscope/world"
)

func init() { register(huntCommand) }

func huntCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hunt SCENARIO",
		Short: "Search for faults that break a protocol",
		Long: "Run the scenario's protocols under drawn settings, sizes and faults, on all cores. Each run\n" +
			"checks their invariants, then calms the network and demands recovery. The first failure is\n" +
			"shrunk and written as a scenario, and makes the exit code 1.\n" +
			"What --set gives stays fixed, --seed chooses the runs, and --cycles is how long faults last.",
		Example: `  peerscope hunt mycoload --runs 20000
  peerscope hunt tickets --set tickets.flaw=no-suspension --out found.toml`,
		Args: arguments(1, 1),
	}
	flags, out := addScenarioFlags(cmd), formatFlag(cmd)
	runs := cmd.Flags().Int("runs", 2000, "try `N` runs, in all shards together")
	file := cmd.Flags().String("out", "", "write a failure to the new `FILE` (default NAME-failure.toml)")
	faults := cmd.Flags().StringSlice("faults", nil, "draw only these kinds, as `A,B,C`, even if the protocols do not claim to bear them")
	shard := cmd.Flags().String("shard", sweep.Whole.String(), "run only part `I/N`")
	useCores := coresFlag(cmd, "use at most `N` cores (default all)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("faults", cobra.FixedCompletions(hunt.AllFaults.Names(), cobra.ShellCompDirectiveNoFileComp)))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		part, shardErr := sweep.ParseShard(*shard)
		kinds, faultsErr := hunt.ParseFaults(*faults)
		if err := errors.Join(shardErr, faultsErr, checkNewFile(*file)); err != nil {
			return err
		}
		base, h, err := prepareHunt(flags, args[0], hunt.Options{Runs: *runs, Shard: part.Index, Shards: part.Of, Faults: kinds})
		if err != nil {
			return err
		}
		useCores()
		found := huntResult{base: base}
		if err := found.searchAndShrink(cmd, h); err != nil {
			return err
		}
		if found.Failure == nil {
			return out.print(found.result())
		}
		saveErr := found.save(*file)
		return failed(errors.Join(errors.New(found.Failure.Violation.String()), saveErr, out.print(found.result())))
	}
	return cmd
}

// checkNewFile refuses before a long hunt what would fail after it.
func checkNewFile(path string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("--out: %s: %w", path, fs.ErrExist)
	}
	if dir, err := os.Stat(filepath.Dir(path)); err != nil || !dir.IsDir() {
		return fmt.Errorf("--out: there is no folder %s", filepath.Dir(path))
	}
	return nil
}

func prepareHunt(flags scenarioFlags, name string, options hunt.Options) (*world.Scenario, *hunt.Hunt, error) {
	base, err := flags.read(name)
	if err != nil {
		return nil, nil, err
	}
	flags.dropRivals(base)
	for _, assignment := range flags.assignments() {
		options.Fixed = append(options.Fixed, keyOf(assignment))
	}
	h, err := hunt.New(base, options)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(base.Origins)) {
		note(flags.cmd, base.Origins[name].Notes...)
	}
	note(flags.cmd, h.Notes()...)
	return base, h, nil
}

type huntResult struct {
	hunt.Report
	base     *world.Scenario
	unshrunk *world.Scenario
	file     string
}

func (r *huntResult) searchAndShrink(cmd *cobra.Command, h *hunt.Hunt) error {
	err := withProgress(cmd.Context(), bar("runs", 0), func(ctx context.Context) (err error) {
		r.Report, err = h.Search(ctx)
		return err
	})
	if errors.Is(err, context.Canceled) {
		cmd.PrintErrf("The first %d runs found nothing.\n", r.Runs)
	}
	if err != nil || r.Failure == nil {
		return err
	}
	r.unshrunk = r.Failure.Scenario
	return withProgress(cmd.Context(), counting(fmt.Sprintf("Run %d failed. Shrinking it", r.Failure.Run)), func(ctx context.Context) error {
		r.Failure = h.Shrink(ctx, r.Failure)
		return nil
	})
}

// save keeps a failure even if its file has appeared since the hunt began.
func (r *huntResult) save(path string) error {
	if path == "" {
		path = filepath.Base(table.Printable(r.Failure.Scenario.Name)) + ".toml"
	}
	path, err := safefile.CreateNumbered(path, safefile.Bytes(r.Failure.Scenario.BriefTOML()))
	if err == nil {
		r.file = path
	}
	return err
}

func (r *huntResult) result() result {
	var all table.Object
	all.Set("version", version.String())
	all.Set("seed", r.base.Seed)
	all.Set("runs", r.Runs)
	all.Set("cycles", r.Cycles)
	all.Set("recoveries", r.Recoveries)
	rows := table.New("seed", "runs", "cycles", "recoveries", "failed_run", "violation", "file")
	all.Set("faults", r.Faults)
	all.Set("recoveries_after", r.RecoveriesAfter)
	all.Set("varied", append([]string{}, r.Varied...))
	if f := r.Failure; f != nil {
		all.Set("failure", map[string]any{
			"run": f.Run, "cycle": f.Violation.Cycle, "protocol": f.Violation.Protocol, "text": f.Violation.Text,
			"file": r.file, "scenario": f.Scenario.Tree(),
		})
		rows.Add(r.base.Seed, r.Runs, r.Cycles, r.Recoveries, f.Run, f.Violation.String(), r.file)
		return result{Rows: rows, JSON: all, Text: r.writeFailure}
	}
	all.Set("failure", nil)
	rows.Add(r.base.Seed, r.Runs, r.Cycles, r.Recoveries, nil, nil, nil)
	return result{Rows: rows, JSON: all, Text: r.writeNothingFound}
}

func (r *huntResult) writeNothingFound(w io.Writer) error {
	fmt.Fprintf(w, "%s: nothing found in %d runs from seed %d. They took %d cycles, and %d demanded recovery.\n\n",
		table.Printable(r.base.Name), r.Runs, r.base.Seed, r.Cycles, r.Recoveries)
	rows := table.New("fault", "runs", "demanded recovery")
	for _, name := range hunt.AllFaults.Names() {
		rows.Add(name, r.Faults[name], r.RecoveriesAfter[name])
	}
	if err := rows.WriteText(w); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s\n", ansi.Wordwrap("Varied: "+strings.Join(r.Varied, ", ")+".", min(textWidth(), 100), ""))
	return err
}

func (r *huntResult) writeFailure(w io.Writer) error {
	f := r.Failure
	size := func(s *world.Scenario) string {
		return fmt.Sprintf("peers %d, events %d, cycles %d", s.Peers, len(s.Events), s.Cycles)
	}
	fmt.Fprintf(w, "%s: run %d from seed %d fails (%s).\n", table.Printable(r.base.Name), f.Run, r.base.Seed, size(r.unshrunk))
	if f.Scenario != r.unshrunk {
		fmt.Fprintf(w, "Shrunk to %s:\n", size(f.Scenario))
	}
	fmt.Fprintln(w)
	rows := table.New("cycle", "what happens")
	for _, e := range f.Scenario.Events {
		rows.Add(e.At, e.String())
	}
	rows.Add(f.Violation.Cycle, f.Violation.Protocol+": "+f.Violation.Text)
	if err := rows.WriteWrapped(w, textWidth()); err != nil {
		return err
	}
	if r.file == "" { // it could not be saved, and must not be lost
		_, err := fmt.Fprintf(w, "\n%s", f.Scenario.BriefTOML())
		return err
	}
	_, err := fmt.Fprintf(w, "\nWrote %s. `peerscope run %[1]s` repeats it.\n`peerscope %[1]s` stops at the moment, and the keys g, %d and Enter jump there.\n",
		table.Printable(r.file), f.Violation.Cycle)
	return err
}
