package geometry

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"peerscope/world"
)

// Result describes the routes between random pairs of live nodes. The hop and
// delay figures cover the routes that arrived, and mean nothing if none did.
type Result struct {
	Dead         float64 // share of nodes failed
	Arrived      int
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
	result := Result{Dead: dead, Arrived: len(hops), Failed: 1 - float64(len(hops))/float64(pairs)}
	if result.Arrived > 0 {
		result.MeanHops = stat.Mean(hops, nil)
		result.MedianHops, result.P90Hops = quantile(hops, 0.5), quantile(hops, 0.9)
		result.MedianMillis, result.DirectMillis = quantile(millis, 0.5), quantile(direct, 0.5)
	}
	return result
}

// Resilience measures the network with none, a tenth, and so on up to nine
// tenths of its nodes failed.
func (n *Network) Resilience(pairs int) []Result {
	curve := make([]Result, 10)
	for tenths := range curve {
		curve[tenths] = n.Measure(float64(tenths)/10, pairs)
	}
	return curve
}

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
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}
