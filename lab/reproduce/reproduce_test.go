package reproduce

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"peerscope/lab/figure"
)

func sampleReports(t *testing.T) []*Report {
	sample := Paper{"sample", "A made-up paper", []experiment{func(_ context.Context, r *Report) error {
		r.Add("Table 1", "small", "hops", 2, 1, 2, 3)
		r.Add("Table 1", "large", "hops", None, 5, None).Notef("not in the paper")
		r.Add("Ours", "small", "rings", None, 1)
		r.Findf("We used %d seeds.", Scale(r, 20, 3))
		r.Figure("hops", "Hops", "peers", "hops").Add("ring", figure.Line).Add(1, 2, 3)
		return nil
	}}, func(*Report) {}}
	r, err := sample.Run(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	return []*Report{r}
}

func TestTextReport(t *testing.T) {
	want := "sample: A made-up paper\n" + quickNote + `

Table 1
case   metric  published  measured  deviation
small  hops            2         2          1
large  hops            -         5          -  [1]
[1] exists in 1 of 2 runs; not in the paper

Ours
case   metric  measured
small  rings          1

We used 3 seeds.
`
	var got strings.Builder
	if err := WriteText(&got, sampleReports(t)); err != nil || got.String() != want {
		t.Errorf("got %v\n%s", err, &got)
	}
}

func TestSavedReport(t *testing.T) {
	dir, reports := t.TempDir(), sampleReports(t)
	if err := Save(t.Context(), dir, reports, "v1"); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"report.md":       "![Hops](sample-hops.svg)",
		"results.csv":     "\nsample,Table 1,large,hops,,5,,exists in 1 of 2 runs; not in the paper,,\n",
		"sample-hops.svg": ">peers<",
		"sample-hops.png": "\x89PNG",
	} {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
	if err := Save(t.Context(), dir, reports, "v1"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over a report gave %v", err)
	}
}
