package sweep

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/world/metric"
)

const (
	histogramsName = "histograms"
	cdfName        = "cdf.csv"
)

var histogramColumns = []string{"distribution", "value", "count"}

func (f *Folder) histogramsPath(r run) string {
	return filepath.Join(f.Dir, histogramsName, filepath.Base(f.runPath(r)))
}

func (f *Folder) storeHistograms(r run, histograms []metric.NamedHistogram) error {
	if len(histograms) == 0 {
		return nil
	}
	if err := os.MkdirAll(f.path(histogramsName), 0o777); err != nil {
		return err
	}
	return safefile.Replace(f.histogramsPath(r), func(w io.Writer) error {
		rows := [][]string{histogramColumns}
		for _, s := range histograms {
			for value, count := range s.All {
				rows = append(rows, []string{s.Name, table.Field(value), strconv.Itoa(count)})
			}
		}
		return csv.NewWriter(w).WriteAll(rows)
	})
}

// loadHistograms finds none for a run that failed, or was made before runs kept them.
func (f *Folder) loadHistograms(r run) ([]metric.NamedHistogram, error) {
	file, err := os.Open(f.histogramsPath(r))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	damaged := fmt.Errorf("%s is damaged: delete it and %s, and repeat the command", file.Name(), f.runPath(r))
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], histogramColumns) {
		return nil, damaged
	}
	var histograms []metric.NamedHistogram
	for rows = rows[1:]; len(rows) > 0; {
		var samples metric.Samples
		name := rows[0][0]
		for ; len(rows) > 0 && rows[0][0] == name; rows = rows[1:] {
			value, badValue := strconv.ParseFloat(rows[0][1], 64)
			count, badCount := strconv.Atoi(rows[0][2])
			if badValue != nil || badCount != nil || !samples.Add(value, count) {
				return nil, damaged
			}
		}
		histograms = append(histograms, metric.NamedHistogram{Name: name, Histogram: samples.Histogram()})
	}
	return histograms, nil
}

// HistogramsBySeed visits the distributions of a cell's finished runs, seed by seed.
func (f *Folder) HistogramsBySeed(ctx context.Context, cell int, visit func(seed int64, histograms []metric.NamedHistogram)) error {
	for i := 0; i < f.Seeds && ctx.Err() == nil; i++ {
		r := run{cell, f.FirstSeed + int64(i)}
		if !f.has(r) {
			continue
		}
		histograms, err := f.loadHistograms(r)
		if err != nil {
			return err
		}
		visit(r.seed, histograms)
	}
	return ctx.Err()
}

// Pooled returns a cell's distributions over all its finished runs.
func (f *Folder) Pooled(ctx context.Context, cell int) (pooled []metric.NamedHistogram, err error) {
	err = f.HistogramsBySeed(ctx, cell, func(_ int64, histograms []metric.NamedHistogram) { pooled = lab.Pool(pooled, histograms) })
	return pooled, err
}

func (res *Results) writeCDFs(ctx context.Context, w io.Writer) error {
	out := table.NewCSV(w, append(res.Grid.Keys(), "distribution", "value", "share")...)
	for cell, ran := range res.cells {
		if ran == nil {
			continue
		}
		pooled, err := res.Pooled(ctx, cell)
		if err != nil {
			return err
		}
		for _, s := range pooled {
			for value, share := range s.CDF {
				if err := out.Add(append(res.settings(cell), s.Name, value, share)...); err != nil {
					return err
				}
			}
		}
	}
	return out.Flush()
}
