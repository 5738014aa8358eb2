package geometry

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"peerscope/world"
)

// Result describes the routes between random pairs of live nodes. The hop and
// delay figures cover the routes that arrived, and are Missing if none did.
type Result struct {
	Failed       float64 // share of routes that got stuck
	MeanHops     float64
	MedianHops   float64
	P90Hops      float64
	MedianMillis float64
	DirectMillis float64 // median delay between the same pairs, without the overlay
}

// Stretch is how much longer the routes are than those of an intact network.
func (r Result) Stretch(intact Result) float64 { return r.MeanHops/intact.MeanHops - 1 }

// Measure fails a share of the nodes, sparing at least two, and routes between
// pairs of the others. Networks of one size and seed meet the same failures and
// the same pairs.
func (n *Network) Measure(dead float64, pairs int) Result {
	rand := world.NewRand(n.Seed, "geometry.trial")
	down, live := n.fail(rand, dead)
	var hops, millis, direct []float64
	for range pairs {
		from := rand.IntN(len(live))
		to := (from + 1 + rand.IntN(len(live)-1)) % len(live)
		r := route{Network: n, dead: down, at: live[from], to: live[to]}
		if r.travel() {
			hops, millis = append(hops, float64(r.hops)), append(millis, r.millis)
			direct = append(direct, n.latency(live[from], live[to]))
		}
	}
	return Result{
		Failed:   float64(pairs-len(hops)) / float64(pairs),
		MeanHops: stat.Mean(hops, nil), MedianHops: quantile(hops, 0.5), P90Hops: quantile(hops, 0.9),
		MedianMillis: quantile(millis, 0.5), DirectMillis: quantile(direct, 0.5),
	}
}

// Tenths are the shares of failed nodes that make a resilience curve.
var Tenths = []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}

func (n *Network) fail(rand *world.Rand, share float64) (dead []bool, live []int32) {
	live = make([]int32, n.Nodes)
	for node := range live {
		live[node] = int32(node)
	}
	world.Shuffle(rand, live)
	victims := min(int(share*float64(n.Nodes)), n.Nodes-2)
	dead = make([]bool, n.Nodes)
	for _, node := range live[:victims] {
		dead[node] = true
	}
	return dead, live[victims:]
}

func quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return world.Missing
	}
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}
