package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"peerscope/internal/safefile"
	"peerscope/internal/userfile"
	"peerscope/internal/version"
	"peerscope/lab"
	"peerscope/lab/sweep"
	"peerscope/world"
)

func init() {
	register(sweepCommand)
	register(mergeCommand)
}

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep SCENARIO --vary KEY=A,B,C --seeds N --out DIR",
		Short: "Run a grid of settings over several seeds",
		Long: "Run every combination of the varied settings on each seed, on all cores.\n" +
			"DIR gets results.csv with a row for each run, summary.csv and plots.\n" +
			"After an interruption, the same command resumes.",
		Example: `  peerscope sweep mycoload --vary load=0.3,0.5,0.7,0.9 --vary churn.rate=0,0.1 --seeds 10 --out load
  peerscope sweep mycoload --vary types=5,50,500 --seeds 20 --shard 2/8 --out parts/2`,
		Args: arguments(1, 1),
	}
	flags, vary, results := addScenarioFlags(cmd), varyFlag(cmd), addResultFlags(cmd)
	seeds := cmd.Flags().Int("seeds", 10, "run `N` seeds, counting up from the scenario's")
	shard := cmd.Flags().String("shard", sweep.Whole.String(), "run only part `I/N`, for merge to join")
	useCores := coresFlag(cmd, "use at most `N` cores, each with a world in memory (default all)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		grid, err := lab.ParseGrid(*vary)
		if err != nil {
			return err
		}
		base, err := flags.readBase(args[0], grid)
		if err != nil {
			return err
		}
		flags.dropRivals(base)
		folder, err := prepareSweep(flags, base, grid, *seeds, *shard, results)
		if err != nil {
			return err
		}
		useCores()
		if folder.Runs() == 0 {
			note(cmd, fmt.Sprintf("shard %v is empty, because there are fewer runs than shards", folder.Shard))
		}
		if spare := folder.RunsOutsidePlan(); spare > 0 {
			note(cmd, fmt.Sprintf("%d finished runs from another --seeds stay in the folder, and are left out of the results", spare))
		}
		finished := folder.Finished()
		if finished > 0 {
			cmd.PrintErrf("Resuming: %d of %d runs are already finished.\n", finished, folder.Runs())
		}
		err = withProgress(cmd.Context(), bar("runs", int64(finished)), func(ctx context.Context) error { return folder.Run(ctx, base) })
		if errors.Is(err, context.Canceled) {
			cmd.PrintErrf("%d of %d runs are finished. The same command resumes.\n", folder.Finished(), folder.Runs())
		}
		if err != nil {
			return failed(err)
		}
		return results.publish(folder)
	}
	return cmd
}

// prepareSweep checks all the input before it touches the folder.
func prepareSweep(flags scenarioFlags, base *world.Scenario, grid lab.Grid, seeds int, shard string, results resultFlags) (*sweep.Folder, error) {
	plan := sweep.Plan{Grid: grid, Seeds: seeds}
	var shardErr, versionErr error
	plan.Shard, shardErr = sweep.ParseShard(shard)
	plan.Version, versionErr = version.Exact()
	if err := errors.Join(shardErr, failed(versionErr)); err != nil {
		return nil, err
	}
	described, err := plan.Describe(base)
	if err != nil {
		return nil, err
	}
	note(flags.cmd, described.Notes...)
	if err := checkMetrics(*results.metrics, described.Kinds); err != nil {
		return nil, err
	}
	return sweep.Prepare(*results.dir, plan, described.File)
}

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge DIR... --out DIR",
		Short: "Join the shards of a sweep, or read its finished runs",
		Long: "Join the shards of a sweep into the folder that the unsharded sweep would have made.\n" +
			"Given one unsharded folder, it writes the results of its finished runs.\n" +
			"It reads the folders of every version.",
		Example: "  peerscope merge parts/* --out all\n  peerscope merge study --out study",
		Args:    arguments(1, sweep.MaxRuns),

		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	results := addResultFlags(cmd)
	partial := cmd.Flags().Bool("partial", false, "take the finished runs, though shards are missing or unfinished")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		dirs = slices.DeleteFunc(userfile.Glob(dirs), isClutterFile)
		if len(dirs) == 0 {
			return errors.New("name the folders of a sweep")
		}
		folder, notes, err := sweep.Merge(cmd.Context(), dirs, *results.dir, *partial)
		if err != nil {
			return err
		}
		note(cmd, notes...)
		return results.publish(folder)
	}
	return cmd
}

func isClutterFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && safefile.IsClutter(filepath.Base(path))
}

// resultFlags say where and how a finished sweep is shown.
type resultFlags struct {
	out     output
	dir     *string
	metrics *[]string
}

func addResultFlags(cmd *cobra.Command) resultFlags {
	f := resultFlags{
		out:     formatFlag(cmd),
		dir:     outFlag(cmd, "keep the results in the folder `DIR`"),
		metrics: cmd.Flags().StringSlice("metrics", nil, "print and plot only these metrics, as `A,B,C`; the files hold all"),
	}
	required(cmd, "out")
	return f
}

func (f resultFlags) publish(folder *sweep.Folder) error {
	cmd := f.out.cmd
	res, err := folder.Collect(cmd.Context())
	if err != nil {
		return failed(err)
	}
	all, plotted, printed := *f.metrics, *f.metrics, *f.metrics
	if len(all) == 0 {
		all, plotted = res.Metrics, res.Varying()
		printed = fitting(plotted, min(textWidth(), 120)-len(fmt.Sprint(folder.Grid.Keys()))-8)
	} else if err := lab.CheckMetrics(all, res.Metrics); err != nil && folder.Shard == sweep.Whole {
		// A missing or failed run may be the one that has the metric.
		if res.Count == folder.Runs() && res.Failure() == nil {
			return err
		}
		if res.Count > 0 {
			note(cmd, err.Error())
		}
	}
	if err := res.Plot(cmd.Context(), plotted); err != nil {
		return failed(err)
	}
	text := func(w io.Writer) error { return res.Means(printed).WriteText(w) }
	if err := f.out.print(result{Rows: res.Tidy(all), Text: text}); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s: %d runs, %d metrics.\n", filepath.Join(folder.Dir, sweep.ResultsName), res.Count, len(res.Metrics))
	if res.Count < folder.Runs() {
		note(cmd, fmt.Sprintf("the sweep is unfinished: these are %d of its %d runs", res.Count, folder.Runs()))
	}
	if f.out.format.value == "table" && len(printed) < len(plotted) {
		cmd.PrintErrln("The table shows the first that vary; --metrics A,B chooses others.")
	}
	return failed(res.Failure())
}

// fitting returns as many of the first columns as fit a width.
func fitting(columns []string, width int) []string {
	for i, name := range columns {
		width -= max(len(name), 7) + 2
		if width < 0 {
			return columns[:max(i, 1)]
		}
	}
	return columns
}
