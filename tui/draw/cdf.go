package draw

import (
	"peerscope/world/metric"
)

// CDF draws the share of each histogram's samples up to a value. Those with a
// name get a legend. The axis leaves out the highest thousandth, which would squeeze the rest.
func (c Canvas) CDF(curves ...metric.NamedHistogram) {
	x := scale{0, 0}
	for _, curve := range curves {
		x = x.covering(curve.Quantile(0), curve.Quantile(0.999))
	}
	x = x.rounded()
	chart := Chart{From: x.lo, To: x.hi, Max: 1, Fine: c.H < 10, FormatY: Percent}
	for _, curve := range curves {
		shares := make([]float64, max(c.W, 2))
		for i := range shares {
			shares[i] = curve.ShareUpTo(x.lo + (x.hi-x.lo)*float64(i)/float64(len(shares)-1))
		}
		chart.Series = append(chart.Series, Series{Name: curve.Name, Values: shares, Fill: len(curves) == 1})
	}
	c.Chart(chart)
}
