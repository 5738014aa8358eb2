package cli

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"

	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/tui/draw"
	"peerscope/world"
	"peerscope/world/metric"

	"github.com/charmbracelet/x/ansi"
)

func writeCDF(w io.Writer, c *lab.Comparison, name string) error {
	quantiles := table.New("scenario", "samples", "p1", "p10", "p50", "p90", "p99", "p99.9", "max")
	var curves []metric.NamedHistogram
	for i, s := range c.Scenarios {
		h := c.Pooled(i, name)
		row := []any{s.Name, h.Count()}
		for _, q := range []float64{0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 1} {
			row = append(row, h.Quantile(q))
		}
		quantiles.Add(row...)
		curves = append(curves, metric.NamedHistogram{Name: s.Name, Histogram: h})
	}
	var frame draw.Frame
	frame.Reset(min(textWidth(), 80), 18).CDF(curves...)
	fmt.Fprintf(w, "Share of the samples of %s up to each value\n%s\n\n", name, frame.String())
	if err := quantiles.WriteText(w); err != nil {
		return err
	}
	first := c.Scenarios[0].Seed
	_, err := fmt.Fprintf(w, "\nPooled over seeds %d to %d. Samples are from each run's second half, and peers' values from its end.\n", first, first+int64(c.Seeds-1))
	return err
}

func writeComparison(w io.Writer, c *lab.Comparison, metrics []string) error {
	var out bytes.Buffer
	prose := func(text string) { fmt.Fprintln(&out, ansi.Wordwrap(text, min(textWidth(), 80), "")) }
	baseline, seeds := c.Scenarios[0], c.Seeds
	for i := 1; i < len(c.Scenarios); i++ {
		fmt.Fprintf(&out, "A: %s\nB: %s\n", baseline.Name, c.Scenarios[i].Name)
		prose(describeDifferences(baseline, c.Scenarios[i]) + "\n")
		rows := table.New("metric", "A", "B", "B - A", "95% interval", "")
		var equal []string
		for _, metric := range metrics {
			switch x := c.Contrast(i, metric); {
			case x.Baseline.N+x.Scenario.N == 0:
			case x.Difference.N == seeds && x.Difference.Mean() == 0 && x.Difference.Deviation() == 0:
				equal = append(equal, metric+"="+table.Text(x.Baseline.Mean()))
			default:
				rows.Add(metric, x.Baseline.Mean(), x.Scenario.Mean(), x.Difference.Mean(), intervalText(x), intervalRemark(x, seeds))
			}
		}
		if len(rows.Rows) > 0 {
			_ = rows.WriteText(&out) // a buffer takes every write
			out.WriteString("\n")
		}
		if len(equal) > 0 {
			prose("Equal on every seed: " + strings.Join(equal, ", ") + ".\n")
		}
	}
	fmt.Fprintf(&out, "Means over seeds %d to %d. * marks an interval that leaves out zero.\n", baseline.Seed, baseline.Seed+int64(seeds-1))
	_, err := out.WriteTo(w)
	return err
}

func intervalText(x lab.Contrast) any {
	low, high := x.Difference.Interval95()
	if math.IsNaN(low) {
		return nil
	}
	return table.Text(low) + " to " + table.Text(high)
}

func describeDifferences(a, b *world.Scenario) string {
	var texts []string
	for _, d := range lab.Differences(a, b) {
		if d.Key != "seed" {
			texts = append(texts, d.String())
		}
	}
	if len(texts) == 0 {
		return "Their settings are the same."
	}
	return table.Printable("They differ in " + strings.Join(texts, ", ") + ".")
}

func intervalRemark(x lab.Contrast, seeds int) string {
	text := ""
	if x.Significant() {
		text = "*"
	}
	if n := x.Difference.N; n > 0 && n < seeds {
		text += fmt.Sprintf(" (%d of %d seeds)", n, seeds)
	}
	return strings.TrimSpace(text)
}
