package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/internal/table"
	"peerscope/internal/version"
	"peerscope/lab"
	"peerscope/world"
)

func init() { register(runCommand) }

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Run a scenario without a screen",
		Long: "Run a preset or a scenario file to its end. The table and JSON give the summary,\n" +
			"and CSV gives a row for each cycle. A broken invariant makes the exit code 1.\n" +
			"A lesson is played through, and gives a row for each check.",
		Example: `  peerscope run mycoload
  peerscope run mycoload --set churn.rate=0.1 --seed 7 --format csv > cycles.csv
  peerscope run chord --samples chord_latency_ms > latencies.csv`,
		Args: arguments(1, 1),
	}
	flags, out := addScenarioFlags(cmd), formatFlag(cmd)
	samples := cmd.Flags().String("samples", "", "print every sample of the distribution `NAME`, such as response, as CSV")
	perPeer := cmd.Flags().Bool("per-peer", false, "print a row for each peer at the end, as CSV")
	useCores := coresFlag(cmd, "use at most `N` cores, which changes no result (default as many as help)")
	cmd.MarkFlagsMutuallyExclusive("samples", "per-peer")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := flags.load(args[0])
		if err != nil {
			return err
		}
		useCores()
		if len(s.Steps) > 0 {
			return checkLesson(out, s)
		}
		w, err := world.New(s)
		if err != nil {
			return err
		}
		ctx, stdout, rowFormat := cmd.Context(), cmd.OutOrStdout(), "csv"
		if cmd.Flags().Changed("format") {
			rowFormat = out.format.value
		}
		switch {
		case cmd.Flags().Changed("samples"):
			if err := lab.CheckNames("distribution", []string{*samples}, distributionNames(w)); err != nil {
				return err
			}
			err = streamSamples(cmd, rowFormat, w, s.Cycles, *samples)
		case *perPeer:
			err = streamPeers(ctx, stdout, rowFormat, w, s.Cycles, "")
		case out.format.value == "csv":
			err = streamCycles(ctx, stdout, w, s.Cycles)
		default:
			err = advance(ctx, w, s.Cycles, nil)
			if err == nil {
				err = out.print(summaryResult(s, w))
			}
		}
		return failed(cmp.Or(err, lab.Violated(w)))
	}
	return cmd
}

func streamCycles(ctx context.Context, out io.Writer, w *world.World, cycles int) error {
	csv := table.NewCSV(out, append([]string{"cycle"}, lab.MetricNames(w.Metrics())...)...)
	var cells []any
	writeRow := func() error {
		cells = append(cells[:0], w.Cycle())
		for _, value := range w.Last().Values {
			cells = append(cells, value)
		}
		return csv.Add(cells...)
	}
	return cmp.Or(advanceBesideRows(ctx, w, cycles, writeRow), csv.Flush())
}

func summaryJSON(s *world.Scenario, summary world.Row) table.Object {
	var values table.Object
	for i, m := range summary.Metrics {
		values.Set(m.Name, summary.Values[i])
	}
	return table.Object{Keys: []string{"version", "scenario", "summary"}, Values: []any{version.String(), s.Tree(), values}}
}

func summaryResult(s *world.Scenario, w *world.World) result {
	summary, rows := w.Summary(), table.New("metric", "value", "meaning")
	for _, m := range w.RelevantMetrics() {
		value, _ := summary.Get(m.Name)
		rows.Add(m.Name, value, firstSentence(m.Help))
	}
	return result{
		JSON: summaryJSON(s, summary),
		Text: func(out io.Writer) error {
			fmt.Fprintf(out, "%s: %d peers, %d cycles, seed %d, %s\n\n", table.Printable(s.Name), s.Peers, s.Cycles, s.Seed,
				cmp.Or(strings.Join(s.Protocols, " + "), "no protocol"))
			return rows.WriteWrapped(out, textWidth())
		},
	}
}
