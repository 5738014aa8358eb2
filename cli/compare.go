package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/internal/table"
	"peerscope/internal/userfile"
	"peerscope/lab"
	"peerscope/world"
	"peerscope/world/scenario"
)

const maxCompared = 64

func init() { register(compareCommand) }

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare SCENARIO SCENARIO...",
		Short: "Compare scenarios seed by seed on identical worlds",
		Long: "Run each scenario on the same seeds, and give its paired differences from the\n" +
			"first with 95% confidence intervals. With --vary, or a file that holds rivals,\n" +
			"one scenario is enough.",
		Example: `  peerscope compare mycoload mycoload-plus link-swap --seeds 20
  peerscope compare mycoload --vary network.loss=0,0.05 --metrics rto,clusters`,
		Args: arguments(1, maxCompared),
	}
	flags, out, vary := addScenarioFlags(cmd), formatFlag(cmd), varyFlag(cmd)
	seeds := cmd.Flags().Int("seeds", 10, "run `N` seeds, counting up from the first scenario's")
	metrics := cmd.Flags().StringSlice("metrics", nil, "show only these metrics, as `A,B,C`")
	cdf := cmd.Flags().String("cdf", "", "show the distribution `NAME`, such as response, in place of the metrics")
	cmd.MarkFlagsMutuallyExclusive("cdf", "metrics")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scenarios, err := loadCompared(flags, userfile.Glob(args), *vary)
		if err != nil {
			return err
		}
		if err := errors.Join(lab.CheckSeeds(scenarios[0].Seed, *seeds), checkMetrics(*metrics, scenarios), checkCDF(*cdf, scenarios)); err != nil {
			return err
		}
		var c *lab.Comparison
		err = withProgress(cmd.Context(), bar("runs", 0), func(ctx context.Context) (err error) {
			c, err = lab.Compare(ctx, scenarios, *seeds)
			return err
		})
		if err != nil {
			return failed(err)
		}
		if *cdf != "" {
			return cmp.Or(out.print(cdfResult(c, *cdf)), failed(c.Violation()))
		}
		for _, metric := range *metrics {
			if !hasValues(c, metric) {
				note(cmd, metric+" has no value in any run")
			}
		}
		if len(*metrics) == 0 {
			*metrics = c.Metrics()
		}
		text := func(w io.Writer) error { return writeComparison(w, c, *metrics) }
		if err := out.print(result{Rows: comparisonRows(c, *metrics), Text: text}); err != nil {
			return err
		}
		return failed(c.Violation())
	}
	return cmd
}

// loadCompared returns each named scenario and each of its rivals in each cell of
// the grid, named so as to tell them apart.
func loadCompared(flags scenarioFlags, names, vary []string) ([]*world.Scenario, error) {
	grid, err := lab.ParseGrid(vary)
	if err != nil {
		return nil, err
	}
	var scenarios []*world.Scenario
	var first *world.Scenario
	for _, name := range names {
		base, err := flags.readBase(name, grid)
		if err != nil {
			return nil, err
		}
		if len(scenarios)+grid.Cells()*(1+len(base.Rivals)) > maxCompared {
			return nil, fmt.Errorf("compare takes 2 to %d scenarios, and these are more", maxCompared)
		}
		cells, notes, err := variantsInGrid(base, name, grid, len(names) > 1)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, text := range notes {
			note(flags.cmd, name+": "+text)
		}
		first, scenarios = cmp.Or(first, base), append(scenarios, cells...)
		if keys := worldDifferences(first, base); keys != "" {
			note(flags.cmd, fmt.Sprintf("the world of %s differs from that of %s in %s", name, names[0], keys))
		}
		if base.Seed != first.Seed {
			note(flags.cmd, fmt.Sprintf("%s: seed has no effect, because all run on the seeds of %s", name, names[0]))
		}
	}
	if len(scenarios) < 2 {
		return nil, fmt.Errorf("compare takes 2 to %d scenarios, not 1: name them, or use --vary KEY=A,B", maxCompared)
	}
	return scenarios, nil
}

// variantsInGrid returns a scenario and its rivals in every cell of the grid, and their notes.
func variantsInGrid(base *world.Scenario, name string, grid lab.Grid, named bool) ([]*world.Scenario, []string, error) {
	variants, err := base.Variants()
	if err != nil {
		return nil, nil, err
	}
	variants[0].Name = name
	var cells []*world.Scenario
	var notes scenario.Notes
	for _, variant := range variants {
		err := grid.Each(variant, func(cell int, s *world.Scenario) {
			label := grid.Settings(cell)
			if named || len(variants) > 1 {
				label = slices.Insert(label, 0, variant.Name)
			}
			s.Name = table.Printable(strings.Join(label, " "))
			cells = append(cells, s)
			notes.Add(s)
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return cells, notes.List(), nil
}

// worldDifferences names the settings that keep two scenarios from meeting the same peers, arrivals and deaths.
func worldDifferences(a, b *world.Scenario) string {
	var keys []string
	for _, d := range lab.Differences(a, b) {
		if protocol, _, _ := strings.Cut(d.Key, "."); a.Table(protocol) == nil && d.Key != "protocols" && d.Key != "seed" {
			keys = append(keys, d.Key)
		}
	}
	return strings.Join(keys, ", ")
}

// checkNames refuses a misspelt name before any time is spent on runs.
func checkNames(kind string, wanted []string, scenarios []*world.Scenario, namesIn func(*world.World) []string) error {
	var known []string
	for _, s := range scenarios {
		if lab.CheckNames(kind, wanted, known) == nil {
			break
		}
		w, err := world.New(s)
		if err != nil {
			return err
		}
		known = lab.Union(known, namesIn(w))
	}
	return lab.CheckNames(kind, wanted, known)
}

func checkMetrics(wanted []string, scenarios []*world.Scenario) error {
	return checkNames("metric", wanted, scenarios, func(w *world.World) []string { return lab.MetricNames(w.Metrics()) })
}

func checkCDF(name string, scenarios []*world.Scenario) error {
	if name == "" {
		return nil
	}
	return checkNames("distribution", []string{name}, scenarios, distributionNames)
}

func hasValues(c *lab.Comparison, metric string) bool {
	for i := range c.Scenarios {
		if c.Contrast(i, metric).Scenario.N > 0 {
			return true
		}
	}
	return false
}

func comparisonRows(c *lab.Comparison, metrics []string) *table.Table {
	rows := table.New("baseline", "scenario", "metric", "baseline_mean", "mean", "difference", "ci_low", "ci_high", "pairs")
	for i := 1; i < len(c.Scenarios); i++ {
		for _, metric := range metrics {
			x := c.Contrast(i, metric)
			low, high := x.Difference.Interval95()
			rows.Add(c.Scenarios[0].Name, c.Scenarios[i].Name, metric,
				x.Baseline.Mean(), x.Scenario.Mean(), x.Difference.Mean(), low, high, x.Difference.N)
		}
	}
	return rows
}

// cdfResult gives each scenario's samples of one distribution, pooled over the seeds.
func cdfResult(c *lab.Comparison, name string) result {
	rows := table.New("scenario", "value", "share")
	for i, s := range c.Scenarios {
		for value, share := range c.Pooled(i, name).CDF {
			rows.Add(s.Name, value, share)
		}
	}
	return result{Rows: rows, Text: func(w io.Writer) error { return writeCDF(w, c, name) }}
}
