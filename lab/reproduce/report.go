package reproduce

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"peerscope/internal/parallel"
	"peerscope/internal/safefile"
	"peerscope/internal/table"
	"peerscope/lab/figure"
)

const (
	proseWidth = 80
	quickNote  = "This was a quick run, with fewer seeds and smaller worlds than the papers'."
)

// Table returns the rows of all the reports.
func Table(reports []*Report) *table.Table {
	t := table.New("paper", "experiment", "case", "metric", "published", "measured", "deviation", "note", "low", "high")
	for _, r := range reports {
		for _, row := range r.Rows {
			var note any
			if row.Note != "" {
				note = row.Note
			}
			t.Add(r.Paper.Name, row.Experiment, row.Case, row.Metric, row.Published, row.Measured, row.Deviation, note, row.Low, row.High)
		}
	}
	return t
}

// section is the part of a report that shares a heading. Its notes stand
// under the table, where they have room.
type section struct {
	name  string
	table *table.Table
	notes []string
}

func (r *Report) sections() []*section {
	var all []*section
	for _, row := range r.Rows {
		i := slices.IndexFunc(all, func(e *section) bool { return e.name == row.Experiment })
		if i < 0 {
			i = len(all)
			all = append(all, &section{name: row.Experiment, table: table.New("case", "metric", "published", "measured", "deviation", "")})
		}
		e, mark := all[i], ""
		if row.Note != "" {
			if !slices.Contains(e.notes, row.Note) {
				e.notes = append(e.notes, row.Note)
			}
			mark = fmt.Sprintf("[%d]", slices.Index(e.notes, row.Note)+1)
		}
		e.table.Add(row.Case, row.Metric, row.Published, row.Measured, twoDigits(row.Deviation), mark)
	}
	for _, e := range all {
		e.table.DropIfEmpty("published", "deviation", "")
	}
	return all
}

// twoDigits rounds a deviation to the digits that a few seeds can support.
func twoDigits(v float64) float64 {
	if v == 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(v))-1)
	return math.Round(v/unit) * unit
}

// WriteText writes the reports for a terminal.
func WriteText(w io.Writer, reports []*Report) error {
	var out bytes.Buffer
	prose := func(text string) { fmt.Fprintln(&out, ansi.Wordwrap(text, proseWidth, "")) }
	for i, r := range reports {
		if i > 0 {
			out.WriteString("\n\n")
		}
		prose(r.Paper.Name + ": " + r.Paper.Title)
		if r.Quick {
			prose(quickNote)
		}
		for _, e := range r.sections() {
			prose("\n" + e.name)
			_ = e.table.WriteText(&out) // a buffer takes every write
			for n, note := range e.notes {
				prose(fmt.Sprintf("[%d] %s", n+1, note))
			}
		}
		for _, finding := range r.Findings {
			prose("\n" + finding)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

func markdown(reports []*Report, version string) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# The papers' experiments, rerun\n\nMade by peerscope %s. ", version)
	out.WriteString("A measured value is a mean over runs. Deviations, bands and error bars are one standard deviation, " +
		"unless a caption says otherwise. Hollow markers and dashes are the papers' values.\n")
	for _, r := range reports {
		fmt.Fprintf(&out, "\n## %s: %s\n", r.Paper.Name, r.Paper.Title)
		if r.Quick {
			fmt.Fprintf(&out, "\n%s\n", quickNote)
		}
		for _, finding := range r.Findings {
			fmt.Fprintf(&out, "\n%s\n", finding)
		}
		for _, f := range r.Figures {
			fmt.Fprintf(&out, "\n![%s](%s.svg)\n", f.Title, f.Name)
			if f.Caption != "" {
				fmt.Fprintf(&out, "\n%s\n", f.Caption)
			}
		}
		for _, e := range r.sections() {
			fmt.Fprintf(&out, "\n### %s\n\n", e.name)
			_ = e.table.WriteMarkdown(&out) // a buffer takes every write
			for n, note := range e.notes {
				fmt.Fprintf(&out, "\n[%d] %s\n", n+1, note)
			}
		}
	}
	return out.Bytes()
}

// Save writes report.md, results.csv and every figure into dir. It overwrites nothing.
func Save(ctx context.Context, dir string, reports []*Report, version string) error {
	if err := safefile.Create(filepath.Join(dir, "results.csv"), Table(reports).WriteCSV); err != nil {
		return err
	}
	if err := safefile.Create(filepath.Join(dir, "report.md"), safefile.Bytes(markdown(reports, version))); err != nil {
		return err
	}
	var figures []*figure.Figure
	for _, r := range reports {
		figures = append(figures, r.Figures...)
	}
	return parallel.Each(ctx, len(figures), func(i int) error { return figures[i].Save(dir, safefile.Create) })
}
