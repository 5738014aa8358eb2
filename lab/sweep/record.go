package sweep

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/world"
	"peerscope/world/metric"
)

// record is one run's summary, as its file holds it.
type record struct {
	metrics, values []string
	failure         string
}

const failureColumn = "error"

func newRecord(summary world.Row, failure error) record {
	rec := record{metrics: lab.MetricNames(summary.Metrics)}
	for _, value := range summary.Values {
		rec.values = append(rec.values, table.Field(value))
	}
	if failure != nil {
		rec.failure = cmp.Or(table.Printable(failure.Error()), "failed")
	}
	return rec
}

// value returns a metric's text, which is empty if the run has none.
func (rec record) value(metric string) string {
	if i := slices.Index(rec.metrics, metric); i >= 0 {
		return rec.values[i]
	}
	return ""
}

// mostWrites is how many runs are stored at once. Each waits for the disk, which
// takes longer than a short run, and a disk commits many files as fast as one.
const mostWrites = 64

// store writes a run's own file last, since that is what marks it as finished.
func (f *Folder) store(r run, rec record, histograms []metric.NamedHistogram) error {
	if err := f.storeHistograms(r, histograms); err != nil {
		return err
	}
	err := safefile.Create(f.runPath(r), func(w io.Writer) error {
		return csv.NewWriter(w).WriteAll([][]string{append(rec.metrics, failureColumn), append(rec.values, rec.failure)})
	})
	if errors.Is(err, fs.ErrExist) {
		return nil // another process on the same sweep got the same result first
	}
	return err
}

func (f *Folder) load(r run) (record, error) {
	file, err := os.Open(f.runPath(r))
	if err != nil {
		return record{}, err
	}
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil || len(lines) != 2 || lines[0][len(lines[0])-1] != failureColumn {
		return record{}, fmt.Errorf("%s is damaged: delete it and repeat the command", file.Name())
	}
	last := len(lines[0]) - 1
	return record{lines[0][:last], lines[1][:last], lines[1][last]}, nil
}
