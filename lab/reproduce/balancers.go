package reproduce

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"peerscope/internal/parallel"
	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/lab/stats"
)

func init() {
	register("balancers", "Our balancer against its rivals, with delay, hidden costs and churn", balancersTolerances,
		balancersGrid, balancersBenchmarks, balancersReference, balancersBusyHubs, balancersLocality, balancersLinks)
}

// The central dispatcher is no rival, but bounds what any balancer can reach.
const ours, bound = "mycoload-plus", "central"

var (
	rivals     = []string{"mycoload", "weighted-random", "two-choices", "idle-queue", "stealing", "prequal"}
	contenders = append(slices.Clone(rivals), ours, bound)
	measures   = [...]string{"mean response", "p99 response", "messages per request", "peak messages"}
)

// The places in measures.
const (
	meanResponse = iota
	tailResponse
	messagesEach
	peakMessages
)

// cell is one world of the grid.
type cell struct {
	perType            int
	arrivals, cost     string
	load, delay, churn float64
}

func (c cell) String() string {
	return fmt.Sprintf("%d, %s, %s, load %g, delay %g, churn %g", c.perType, c.arrivals, c.cost, c.load, c.delay, c.churn)
}

// settings puts several small types into one world, and gives large ones shorter runs, so that cells have about as many requests.
func (c cell) settings(r *Report) []string {
	peers, cycles := max(c.perType, Scale(r, 100, 60)), Scale(r, 140, 80)
	if c.perType > 100 {
		cycles = Scale(r, 60, 40)
	}
	return strings.Fields(fmt.Sprintf("peers=%d types=%d population.typing=round-robin cycles=%d dimexchange.start=1 workload.arrivals=%s "+
		"workload.cost=%s load=%g network.delay=%g churn.rate=%g churn.model=exponential", peers, peers/c.perType, cycles, c.arrivals, c.cost, c.load, c.delay, c.churn))
}

// gridCells has every combination of the settings, except that the three laws of costs
// take turns, as in a Latin square. Each then meets every level of the others equally often.
func gridCells(r *Report) (cells []cell) {
	costs := []string{"constant", "exponential", "lognormal"}
	for _, arrivals := range []string{"poisson", "burst"} {
		for i, perType := range []int{10, 100, Scale(r, 500, 200)} {
			for j, delay := range []float64{0.02, 0.1, 0.5} {
				for k, c := range []cell{{load: 0.7}, {load: 0.9}, {load: 0.7, churn: 0.2}, {load: 0.9, churn: 0.2}} {
					if !r.Quick || k == (i+2*j)%4 && i+j != 2 {
						cells = append(cells, cell{perType, arrivals, costs[(i+j+k)%3], c.load, delay, c.churn})
					}
				}
			}
		}
	}
	return cells
}

// scores holds a balancer's measures in one world, with a value for each seed.
type scores [len(measures)][]float64

// race is the scores of some presets in one world.
type race map[string]scores

func runRace(ctx context.Context, presets []string, seeds int, settings ...string) (race, error) {
	all, err := parallel.Map(ctx, len(presets), func(i int) (lab.Runs, error) { return Replicate(ctx, presets[i], seeds, settings...) })
	if err != nil {
		return nil, err
	}
	result := race{}
	for i, runs := range all {
		messages := mycoloadMessages(runs)
		if presets[i] == bound {
			messages = runs.Values("balance_msgs") // it has no use for the overlay
		}
		for seed, arrived := range runs.Values("requests_arrived") {
			messages[seed] *= runs.Values("peers_alive")[seed] * float64(runs[seed].Summary.Cycle) / arrived
		}
		result[presets[i]] = scores{runs.Values("response_mean"), runs.Values("response_p99"), messages, runs.Values("peak_msgs")}
	}
	return result, nil
}

// bestRival is chosen on the seeds that are reported, which favours the rivals.
func (x race) bestRival(measure int) (best string) {
	least := math.Inf(1)
	for _, name := range rivals {
		if values := x[name][measure]; values != nil && stat.GeometricMean(values, nil) < least {
			best, least = name, stat.GeometricMean(values, nil)
		}
	}
	return best
}

// lead returns, for each seed, how many times better ours is than another.
func (x race) lead(other string, measure int) []float64 {
	ratios := slices.Clone(x[other][measure])
	for seed := range ratios {
		ratios[seed] /= x[ours][measure][seed]
	}
	return ratios
}

// overCells returns, for each seed, the geometric mean of some values over races.
func overCells(races []race, values func(race) []float64) []float64 {
	means := slices.Repeat([]float64{1}, len(values(races[0])))
	for _, x := range races {
		for seed, v := range values(x) {
			means[seed] *= math.Pow(v, 1/float64(len(races)))
		}
	}
	return means
}

// addWithInterval is Add, with the mean's 95% interval in the row's note.
func (r *Report) addWithInterval(experiment, caseName, metric string, samples []float64) {
	row := r.Add(experiment, caseName, metric, None, samples...)
	if low, high := stats.Of(samples...).Interval95(); len(samples) > 1 {
		row.Notef("95%% interval %.3g to %.3g", low, high)
	}
}

func balancersGrid(ctx context.Context, r *Report) error {
	cells, seeds := gridCells(r), Scale(r, 3, 1)
	races, err := parallel.Map(ctx, len(cells), func(i int) (race, error) { return runRace(ctx, contenders, seeds, cells[i].settings(r)...) })
	if err != nil {
		return err
	}
	half := len(cells) / 2
	summarizeGrid(r, "Poisson", cells[:half], races[:half])
	summarizeGrid(r, "bursts", cells[half:], races[half:])
	lost := 0
	for i, x := range races {
		best := x.bestRival(meanResponse)
		lead := x.lead(best, meanResponse)
		row := r.Add("Each cell", cells[i].String(), best+" / ours", None, lead...)
		if row.Measured < 1 {
			r.addWithInterval("Where we lose", cells[i].String(), best+" / ours", lead)
			lost++
		}
	}
	r.Findf("Ours has the lowest mean response of all the rivals in %d of %d cells. A cell is named by its peers per type, arrivals, "+
		"costs, load, delay in cycles and the share of peers replaced in 10 cycles. Its best rival is chosen on the reported seeds, of which there are %d. "+
		"Messages include the overlay's, except central's, which has no use for one. Responses are of the requests that finished, which flatters a balancer whose queues grow.",
		len(cells)-lost, len(cells), seeds)
	return nil
}

func summarizeGrid(r *Report, arrivals string, cells []cell, races []race) {
	title := "Geometric means, " + arrivals
	f := r.Figure(strings.ToLower(arrivals), title, "mean one-way delay, in cycles", "mean response, in cycles")
	f.X.Log = true
	for _, name := range contenders {
		for m, metric := range measures {
			r.addWithInterval(title, name, metric, overCells(races, func(x race) []float64 { return x[name][m] }))
		}
		series := f.Add(name, figure.Line)
		for _, delay := range []float64{0.02, 0.1, 0.5} {
			var alike []race
			for i, c := range cells {
				if c.delay == delay {
					alike = append(alike, races[i])
				}
			}
			series.Add(delay, overCells(alike, func(x race) []float64 { return x[name][meanResponse] })...)
		}
	}
	for _, m := range []int{meanResponse, tailResponse} {
		add := func(name string, other func(race) string) {
			r.addWithInterval("Our lead, "+arrivals, name+" / ours", measures[m], overCells(races, func(x race) []float64 { return x.lead(other(x), m) }))
		}
		add("mycoload", func(race) string { return "mycoload" })
		add("each cell's best rival", func(x race) string { return x.bestRival(m) })
		add(bound, func(race) string { return bound })
	}
}

// No paper gives these figures, so each bound is one of our claims, with room for a quick run's single seed.
func balancersTolerances(r *Report) {
	lead := func(arrivals, over string) selection {
		return r.expect("Our lead, "+arrivals, over+" / ours", "mean response")
	}
	lead("Poisson", "mycoload").atLeast(1.4)
	lead("Poisson", "each cell's best rival").atLeast(1.05)
	lead("bursts", "each cell's best rival").atLeast(0.97)
	r.expect("Our lead, *", "central / ours", "mean response").between(0.9, 1.05)
	r.expect("Each cell", "*", "*").atLeast(0.85)
	r.expect("Reference world, calm", ours, "rto").atLeast(0.995)
	r.expect("Reference world, calm", ours, "messages").atMost(2)
	r.expect("Reference world, delay *", ours, "rto").atLeast(0.85)
	r.expect("Busy hubs", ours+", message_limit=300", "mean response").below(r.expect("Busy hubs", "central, message_limit=300", "mean response"))
	r.expect("Busy hubs", ours+", star_size=20", "peak messages").below(r.expect("Busy hubs", ours+", star_size=100", "peak messages"))
	r.expect("Locality", "nearby=true", "balance_travel").below(r.expect("Locality", "nearby=false", "balance_travel"))
	r.expect("C_S and C_O", "C_O = 1", "topology_msgs").below(r.expect("C_S and C_O", "C_O = 5", "topology_msgs"))
}
