package plan

import (
	"math"
	"math/rand/v2"

	"peerscope/colba/sim"
)

// score counts a bound that is met as about 1. COLBA's objective, the logarithm
// of the slack, breaks ties, and a chain that misses is drawn towards its bound.
func score(usage float64) float64 {
	if usage < mostUsage {
		return 1 + 0.02*math.Log(1-usage)
	}
	return 0.3 / usage
}

// annealing is a search by random changes to a design.
type annealing struct {
	*model
	random *rand.Rand
	// tolerance is the score that the present change may lose.
	tolerance float64
	scores    []float64 // by chain
	// For each visit that the present change affects: what it was before, and its chain's new score.
	saved     []visit
	newScores []float64
}

// anneal improves the design at some services. It tries a number of changes for
// each visit, or as many as the work allows. If hot, it accepts some losses at
// first, to trade one chain's bound for two others.
func (m *model) anneal(services []int, triesPerVisit, work float64, hot bool) (spent float64) {
	contested, cost := m.contested(services)
	if len(contested) == 0 {
		return 0
	}
	triesPerVisit = min(triesPerVisit, 4*work/cost)
	tries := int(triesPerVisit * float64(len(contested)))
	hot = hot && triesPerVisit >= 100 // with fewer there would be no time to cool
	a := annealing{model: m, random: rand.New(rand.NewPCG(1+m.seed, 1)), scores: make([]float64, len(m.Chains))}
	for _, i := range contested {
		if chain := m.visits[i].Chain; a.scores[chain] == 0 {
			a.scores[chain] = score(m.usage(chain))
		}
	}
	for try := range tries {
		cooled := float64(try) / (0.9 * float64(tries))
		a.tolerance = 0
		if hot && cooled < 1 {
			a.tolerance = 0.3 * square(1-cooled) * a.random.ExpFloat64()
		}
		i := contested[a.random.IntN(len(contested))]
		users := m.users[m.visits[i].Service]
		rival := users[a.random.IntN(len(users))]
		if m.policy == Partition {
			a.tryTransfer(i, rival)
		} else {
			a.tryPriority(i, rival)
		}
	}
	return triesPerVisit * cost / 4
}

// contested returns the visits that have rivals at some services, and the work of trying one change of each.
func (m *model) contested(services []int) (visits []int, cost float64) {
	for _, service := range services {
		users := m.users[service]
		if len(users) < 2 || (m.policy == Partition && !m.divided(service)) {
			continue
		}
		visits = append(visits, users...)
		for _, i := range users {
			cost += float64(len(users) * len(m.visitsOf(m.visits[i].Chain)))
		}
	}
	return visits, cost
}

// tryTransfer moves instances from one visit to another, but never so many that the giver is overloaded.
func (a *annealing) tryTransfer(from, to int) {
	giver, taker, both := &a.visits[from], &a.visits[to], []int{from, to}
	if from == to || giver.Instances == 1 {
		return
	}
	a.save(both)
	wasOverloaded := giver.overloaded
	moved := min(1+int(a.random.ExpFloat64()*math.Sqrt(float64(giver.Instances))/8), giver.Instances-1)
	giver.Instances -= moved
	taker.Instances += moved
	a.updateOwnQueue(from)
	a.updateOwnQueue(to)
	if giver.overloaded && !wasOverloaded {
		a.restore(both)
		return
	}
	a.keepOrRestore(both)
}

// tryPriority gives a visit a random priority, or swaps it with a rival's.
func (a *annealing) tryPriority(i, rival int) {
	v, other := &a.visits[i], &a.visits[rival]
	users, old := a.users[v.Service], v.Priority
	a.save(users)
	if v.Priority == other.Priority || a.random.IntN(2) == 0 {
		v.Priority = 1 + a.random.IntN(sim.MaxPriority)
	} else {
		v.Priority, other.Priority = other.Priority, v.Priority
	}
	if v.Priority != old {
		a.updateService(v.Service)
		a.keepOrRestore(users)
	}
}

func (a *annealing) save(visits []int) {
	a.saved = a.saved[:0]
	for _, i := range visits {
		a.saved = append(a.saved, a.visits[i])
	}
}

func (a *annealing) restore(visits []int) {
	for n, i := range visits {
		a.visits[i] = a.saved[n]
	}
}

// keepOrRestore undoes a change of the saved visits if their chains lose more than the tolerance.
func (a *annealing) keepOrRestore(visits []int) {
	before, after := 0.0, 0.0
	a.newScores = a.newScores[:0]
	for n, i := range visits {
		v := &a.visits[i]
		old := a.scores[v.Chain]
		now := old
		if v.wait != a.saved[n].wait || v.overloaded != a.saved[n].overloaded {
			now = score(a.usage(v.Chain))
		}
		before, after, a.newScores = before+old, after+now, append(a.newScores, now)
	}
	if after < before-a.tolerance {
		a.restore(visits)
		return
	}
	for n, i := range visits {
		a.scores[a.visits[i].Chain] = a.newScores[n]
	}
}
