// Package reproduce reruns the papers' experiments and sets the results beside
// the published figures. Each paper has files of its own, which register it.
package reproduce

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"peerscope/lab/figure"
	"peerscope/lab/stats"
)

// Paper is one publication's experiments.
type Paper struct {
	Name  string // as typed after `peerscope reproduce`
	Title string

	// Each experiment adds what it shows to the report. Then tolerances bounds the rows.
	experiments []experiment
	tolerances  func(r *Report)
}

type experiment func(ctx context.Context, r *Report) error

var papers []Paper

func register(name, title string, tolerances func(*Report), experiments ...experiment) {
	papers = append(papers, Paper{name, title, experiments, tolerances})
	slices.SortFunc(papers, func(a, b Paper) int { return strings.Compare(a.Name, b.Name) })
}

// Papers lists the papers by name.
func Papers() []Paper { return slices.Clone(papers) }

// Run runs the paper's experiments, at a smaller scale if quick is set.
func (p Paper) Run(ctx context.Context, quick bool) (*Report, error) {
	r := &Report{Paper: p, Quick: quick}
	for _, run := range p.experiments {
		if err := run(ctx, r); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	p.tolerances(r)
	return r, nil
}

// None stands for a figure that does not exist, such as one that the paper
// does not give.
var None = math.NaN()

// Report is what one paper's experiments showed.
type Report struct {
	Paper    Paper
	Quick    bool // fewer seeds and smaller worlds
	Rows     []*Row
	Findings []string
	Figures  []*figure.Figure

	unchecked []string // tolerances that could not be applied
}

// Row sets one measurement beside the paper's figure.
type Row struct {
	Experiment, Case, Metric       string
	Published, Measured, Deviation float64 // each may be None
	Note                           string
	// Low and High are the tolerance for Measured. Each may be None.
	Low, High float64
}

// Add appends a row with the mean and standard deviation of the samples, which
// are usually one for each seed. If some of them are None, its note says so.
func (r *Report) Add(experiment, caseName, metric string, published float64, samples ...float64) *Row {
	s := stats.Of(samples...)
	row := &Row{experiment, caseName, metric, published, s.Mean(), s.Deviation(), "", None, None}
	if s.N < len(samples) && len(samples) > 1 {
		row.Notef("exists in %d of %d runs", s.N, len(samples))
	}
	r.Rows = append(r.Rows, row)
	return row
}

// Notef adds to the row's note.
func (row *Row) Notef(format string, args ...any) *Row {
	if row.Note != "" {
		row.Note += "; "
	}
	row.Note += fmt.Sprintf(format, args...)
	return row
}

// Findf adds a paragraph that says what the measurements show.
func (r *Report) Findf(format string, args ...any) {
	r.Findings = append(r.Findings, fmt.Sprintf(format, args...))
}

// Figure adds an empty figure. Its files are named after the paper and name.
func (r *Report) Figure(name, title, xLabel, yLabel string) *figure.Figure {
	f := &figure.Figure{
		Name: r.Paper.Name + "-" + name, Title: title,
		X: figure.Axis{Label: xLabel}, Y: figure.Axis{Label: yLabel},
	}
	r.Figures = append(r.Figures, f)
	return f
}

// Scale chooses between a full and a quick run's size.
func Scale[T any](r *Report, full, quick T) T {
	if r.Quick {
		return quick
	}
	return full
}
