package alloc

import (
	"math/rand/v2"
	"slices"
)

// improver betters the allocation of a model too large to search whole, by
// solving small groups of chains exactly while the others keep what they hold.
type improver struct {
	*model
	counts, slackOf []float64
	least, spare    []float64
	inGroup         []bool
	random          *rand.Rand
	work            *int
}

const (
	firstGroupSize = 6
	groupWork      = 400 // per cell of a group
	partnerSample  = 24  // cells of a service to consider, however many it has
	groupPasses    = 2   // a chain that was in this many groups seeds none
	appealNoise    = 2   // makes the groups around a chain differ from pass to pass
)

func newImprover(m *model, counts []float64, work *int) *improver {
	im := &improver{
		model: m, counts: counts, slackOf: m.slacks(counts), work: work,
		inGroup: make([]bool, len(m.budget)), random: rand.New(rand.NewPCG(1, 1)),
	}
	im.least, im.spare = m.minimum()
	return im
}

// repair tries to bring every chain within its bound, with groups of a size. If it meets
// a group that is infeasible even while all other chains are barely stable, it returns that.
func (im *improver) repair(size int) (conflict []int) {
	for c := range im.slackOf {
		if im.slackOf[c] > minSlack || *im.work <= 0 {
			continue
		}
		if im.solveGroup(im.group(c, size, false), true) {
			continue
		}
		group := im.group(c, size, true)
		if im.cut(group, im.least, im.spare).refuted(im.work) {
			return group
		}
	}
	return nil
}

// refuted tells whether a short search proves m infeasible.
func (m *model) refuted(work *int) bool {
	var result outcome
	spend(work, trialWork*len(m.cells), func(share *int) { result = m.relaxAndSearch(share, true) })
	return !feasible(result.ceiling)
}

// polish solves groups of a size until every chain has been in some.
func (im *improver) polish(size int) {
	covered := make([]int, len(im.budget))
	for _, c := range im.random.Perm(len(im.budget)) {
		if *im.work <= 0 {
			return
		}
		if covered[c] >= groupPasses {
			continue
		}
		group := im.group(c, size, false)
		if len(group) > 1 {
			im.solveGroup(group, false)
		}
		for _, member := range group {
			covered[member]++
		}
	}
}

// solveGroup divides a group's instances anew and tells whether it is feasible.
func (im *improver) solveGroup(group []int, anyWillDo bool) bool {
	sub := im.cut(group, im.counts, nil)
	counts := gather(im.counts, sub.parentCell)
	*im.work -= 20 * len(counts)
	value := 0.0
	spend(im.work, groupWork*len(counts), func(share *int) { value, _ = sub.branchAndBound(counts, share, anyWillDo) })
	scatter(im.counts, sub.parentCell, counts)
	scatter(im.slackOf, group, sub.slacks(counts))
	return feasible(value)
}

// group grows a set of chains from a seed, each time adding the partner with
// which a member comes nearest to a trade. Chains over their bounds join only if
// rivals is set.
func (im *improver) group(seed, size int, rivals bool) []int {
	type candidate struct {
		chain  int
		appeal float64
	}
	var group []int
	frontier := []candidate{{chain: seed}}
	for len(group) < size && len(frontier) > 0 {
		best := 0
		for n, c := range frontier {
			if c.appeal > frontier[best].appeal {
				best = n
			}
		}
		*im.work -= len(frontier) / 2
		chain := frontier[best].chain
		group, im.inGroup[chain] = append(group, chain), true
		frontier = slices.DeleteFunc(frontier, func(c candidate) bool { return c.chain == chain })
		for i := im.first[chain]; i < im.first[chain+1]; i++ {
			cells := im.cellsOf[im.cells[i].service]
			sample, start := min(len(cells), partnerSample), im.random.IntN(len(cells))
			*im.work -= 3 * sample
			for n := range sample {
				j := cells[(start+n)%len(cells)]
				other := im.cells[j].chain
				if im.inGroup[other] || (!rivals && im.slackOf[other] <= minSlack) {
					continue
				}
				if appeal := max(im.appeal(i, j), im.appeal(j, i)); appeal > 0 {
					frontier = append(frontier, candidate{other, appeal * (1 + appealNoise*im.random.Float64())})
				}
			}
		}
	}
	for _, c := range group {
		im.inGroup[c] = false
	}
	return group
}

// appeal is the ratio of gain to loss, to first order, of passing an instance
// between two cells. By concavity, a better allocation needs one above 1.
func (im *improver) appeal(from, to int) float64 {
	giver, taker := &im.cells[from], &im.cells[to]
	if im.counts[from] <= giver.least {
		return 0
	}
	const floor = 0.02
	gain := taker.saving(im.counts[to]) * max(im.slackOf[giver.chain], floor)
	return gain / (giver.saving(im.counts[from]-1) * max(im.slackOf[taker.chain], floor))
}

// spend runs a job on at most limit of the work that is left.
func spend(work *int, limit int, job func(share *int)) {
	share := min(*work, limit)
	*work -= share
	job(&share)
	*work += share
}
