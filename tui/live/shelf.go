package live

import (
	"slices"

	"peerscope/world"
)

const mostShelved = 16

// A shelvedRun is one that a new run has replaced. It holds no world, and is replayed when wanted.
type shelvedRun struct {
	variants        []*world.Scenario
	acts            []act
	cycle, furthest int
}

func (r *runner) presentRun() shelvedRun {
	return shelvedRun{r.timeline.variants, r.timeline.acts, r.target, r.furthest}
}

// load starts afresh, and shelves the present run. A full shelf gives up the
// oldest run that nobody had changed or, if all were, the oldest.
func (r *runner) load(variants []*world.Scenario) {
	old := r.presentRun()
	if !r.replace(variants, nil, 0) {
		return
	}
	if r.shelf = append(r.shelf, old); len(r.shelf) > mostShelved {
		i := max(slices.IndexFunc(r.shelf, func(s shelvedRun) bool { return len(s.acts) == 0 }), 0)
		r.shelf = slices.Delete(r.shelf, i, i+1)
	}
}

// unshelve returns to the latest shelved run. The present one goes to the far
// end of the shelf, so that asking again and again visits them all.
func (r *runner) unshelve() {
	if len(r.shelf) == 0 {
		return
	}
	last := len(r.shelf) - 1
	old, wanted := r.presentRun(), r.shelf[last]
	if _, err := r.session.options.admit(wanted.variants...); err != nil {
		r.notice(err.Error())
	} else if r.replace(wanted.variants, wanted.acts, wanted.cycle) {
		r.shelf, r.furthest = slices.Insert(r.shelf[:last], 0, old), wanted.furthest
	}
}
