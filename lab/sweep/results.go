package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/lab/stats"
)

const keptFailures = 5

// Results summarises a folder's finished runs, cell by cell.
type Results struct {
	*Folder
	Metrics []string
	// Count is the number of finished runs.
	Count int

	cells    []map[string]*stats.Summary // by cell, then by metric
	failed   int
	failures []string // the first few
}

// Read summarises a folder's finished runs, and writes nothing.
func (f *Folder) Read(ctx context.Context) (*Results, error) {
	res := &Results{Folder: f, cells: make([]map[string]*stats.Summary, f.Grid.Cells())}
	return res, f.eachRecord(ctx, res.add)
}

// Collect reads a folder's finished runs, and writes results.csv, summary.csv and cdf.csv.
func (f *Folder) Collect(ctx context.Context) (*Results, error) {
	res, err := f.Read(ctx)
	if err != nil {
		return nil, err
	}
	if err := safefile.Replace(f.path(ResultsName), func(w io.Writer) error { return res.writeRuns(ctx, w) }); err != nil {
		return nil, err
	}
	if err := safefile.Replace(f.path(cdfName), func(w io.Writer) error { return res.writeCDFs(ctx, w) }); err != nil {
		return nil, err
	}
	return res, safefile.Replace(f.path(summaryName), res.Tidy(res.Metrics).WriteCSV)
}

func (f *Folder) eachRecord(ctx context.Context, visit func(run, record) error) error {
	for i := 0; i < f.Runs() && ctx.Err() == nil; i++ {
		rec, err := f.load(f.run(i))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = visit(f.run(i), rec)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (res *Results) add(r run, rec record) error {
	res.Count++
	if !slices.Equal(res.Metrics, rec.metrics) {
		res.Metrics = lab.Union(res.Metrics, rec.metrics)
	}
	if rec.failure != "" {
		res.failed++
		if res.failed <= keptFailures {
			res.failures = append(res.failures, res.describe(r)+": "+rec.failure)
		}
	}
	if res.cells[r.cell] == nil {
		res.cells[r.cell] = map[string]*stats.Summary{}
	}
	cell := res.cells[r.cell]
	for i, metric := range rec.metrics {
		if value, err := strconv.ParseFloat(rec.values[i], 64); err == nil {
			if cell[metric] == nil {
				cell[metric] = new(stats.Summary)
			}
			cell[metric].Add(value)
		}
	}
	return nil
}

func (res *Results) writeRuns(ctx context.Context, w io.Writer) error {
	columns := slices.Concat(res.Grid.Keys(), []string{"seed"}, res.Metrics)
	if res.failed > 0 {
		columns = append(columns, failureColumn)
	}
	out := table.NewCSV(w, columns...)
	err := res.eachRecord(ctx, func(r run, rec record) error {
		row := append(res.settings(r.cell), r.seed)
		for _, metric := range res.Metrics {
			row = append(row, rec.value(metric))
		}
		return out.Add(append(row, rec.failure)[:len(columns)]...)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// settings returns a cell's values as the start of a row. Numbers keep every digit.
func (res *Results) settings(cell int) []any {
	var row []any
	for _, text := range res.Grid.Values(cell) {
		if isNumber(text) {
			row = append(row, json.Number(text))
		} else {
			row = append(row, text)
		}
	}
	return row
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && json.Valid([]byte(text))
}

func (res *Results) summary(cell int, metric string) stats.Summary {
	if s := res.cells[cell][metric]; s != nil {
		return *s
	}
	return stats.Summary{}
}

// Tidy returns a row for each cell and metric that has a value.
func (res *Results) Tidy(metrics []string) *table.Table {
	t := table.New(append(res.Grid.Keys(), "metric", "runs", "mean", "deviation", "ci_low", "ci_high")...)
	for cell := range res.cells {
		for _, metric := range metrics {
			if s := res.summary(cell, metric); s.N > 0 {
				low, high := s.Interval95()
				t.Add(append(res.settings(cell), metric, s.N, s.Mean(), s.Deviation(), low, high)...)
			}
		}
	}
	return t
}

// Means returns a row for each cell that ran, with a column for each metric.
func (res *Results) Means(metrics []string) *table.Table {
	t := table.New(append(res.Grid.Keys(), metrics...)...)
	for cell, ran := range res.cells {
		row := res.settings(cell)
		for _, metric := range metrics {
			row = append(row, res.summary(cell, metric).Mean())
		}
		if ran != nil {
			t.Add(row...)
		}
	}
	return t
}

// Varying lists the metrics that are not the same in every run.
// Those that the grid moves come before those that only the seed does.
func (res *Results) Varying() []string {
	var byGrid, bySeed []string
	for _, metric := range res.Metrics {
		var means stats.Summary
		noisy := false
		for cell := range res.cells {
			s := res.summary(cell, metric)
			means.Add(s.Mean())
			noisy = noisy || s.Deviation() > 0
		}
		if means.Deviation() > 0 {
			byGrid = append(byGrid, metric)
		} else if noisy {
			bySeed = append(bySeed, metric)
		}
	}
	return append(byGrid, bySeed...)
}

// Failure describes the runs that failed or broke an invariant, if any did.
func (res *Results) Failure() error {
	if res.failed == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d runs failed, as the %s column of %s shows\n  %s",
		res.failed, res.Count, failureColumn, res.path(ResultsName), strings.Join(res.failures, "\n  "))
}
