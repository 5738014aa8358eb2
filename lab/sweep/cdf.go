package sweep

import (
	"context"
	"errors"

	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/lab/stats"
	"peerscope/world/metric"
)

// CDF draws a distribution in each chosen cell, as the mean of its runs' curves.
// Tail draws the share of samples above each value instead.
func (c *Chart) CDF(ctx context.Context, name string, tail bool) (*figure.Figure, error) {
	groups, err := c.groups(-1)
	if err != nil {
		return nil, err
	}
	f := &figure.Figure{Name: name + "-cdf", X: figure.Axis{Label: name}, Y: figure.Axis{Label: "cumulative share"}}
	if tail {
		f.Name, f.Y.Label = name+"-tail", "share above"
	}
	var all []metric.NamedHistogram
	for _, g := range groups {
		pooled, err := c.res.Pooled(ctx, g.cell)
		if err != nil {
			return nil, err
		}
		all = lab.Pool(all, pooled)
		points, err := c.cdfOf(ctx, g.cell, name, pooled, tail)
		if err != nil {
			return nil, err
		}
		f.Add(g.name, figure.Steps).Points = points
	}
	if len(all) == 0 {
		return nil, errors.New("these runs kept no distributions, as none did in the first release; sweep again for a CDF")
	}
	return f, lab.CheckNames("distribution", []string{name}, lab.HistogramNames(all))
}

func (c *Chart) cdfOf(ctx context.Context, cell int, name string, pooled []metric.NamedHistogram, tail bool) ([]figure.Point, error) {
	var values []float64
	for value := range lab.HistogramOf(pooled, name).All {
		values = append(values, value)
	}
	if len(values) == 0 {
		return nil, nil
	}
	shares := make([]stats.Summary, len(values))
	err := c.res.HistogramsBySeed(ctx, cell, func(_ int64, histograms []metric.NamedHistogram) {
		i, below := 0, 0.0
		for value, share := range lab.HistogramOf(histograms, name).CDF {
			for ; i < len(values) && values[i] < value; i++ {
				shares[i].Add(below)
			}
			below = share
		}
		for ; i < len(values) && below > 0; i++ {
			shares[i].Add(1)
		}
	})
	points := []figure.Point{{X: values[0]}}
	for i, s := range shares {
		// No share lies outside 0 to 1, whatever the interval says.
		points = append(points, figure.Point{X: values[i], Y: s.Mean(), Below: min(c.errorBar(s), s.Mean()), Above: min(c.errorBar(s), 1-s.Mean())})
	}
	if tail {
		for i, p := range points {
			points[i] = figure.Point{X: p.X, Y: max(0, 1-p.Y), Below: p.Above, Above: p.Below}
		}
	}
	return points, err
}
