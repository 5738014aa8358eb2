package live

import (
	"time"

	"peerscope/internal/deepcopy"
	"peerscope/world"
)

// measureShare keeps the measuring of worlds below this share of their running time.
const measureShare = 0.05

// memoryUse is the part of a runner that reports to its Account.
type memoryUse struct {
	declared int
	// mustDrop is true once the account has asked for the worlds to be dropped.
	mustDrop                bool
	unmeasured, measureTime time.Duration
}

// declaredBytes returns what the protocols say that some variants take, at their largest.
func declaredBytes(variants []*world.Scenario) (bytes int) {
	for _, s := range variants {
		bytes += int(s.Cost().Bytes)
	}
	return bytes
}

// accountForMemory measures the worlds now and then, and drops them if they must go.
func (r *runner) accountForMemory() {
	if r.session.account == nil {
		return
	}
	kept := len(r.timeline.checkpoints)
	r.timeline.setBudget(r.session.account.rewindBytes(r.session.options.RewindBytes), r.target.cycle)
	r.stale = r.stale || len(r.timeline.checkpoints) < kept // the last frame holds them too
	if r.mustDrop {
		r.dropWorlds(errOutOfMemory)
		return
	}
	due := r.unmeasured > time.Duration(float64(r.measureTime)/measureShare) || r.unmeasured > 0 && r.session.account.mayHaveGrown()
	if r.now.worlds == nil || !due {
		return
	}
	began := time.Now()
	bytes := deepcopy.Size(&r.now.worlds)
	r.now.bytes = bytes
	r.unmeasured, r.measureTime = 0, time.Since(began)
	if err := r.session.account.setUsed(max(bytes+deepcopy.Size(&r.start.worlds), r.declared)); err != nil {
		r.dropWorlds(err)
	}
}

// dropWorlds frees all but the history, from which any command can build them again.
func (r *runner) dropWorlds(cause error) {
	r.halt()
	r.now, r.gap = moment{}, moment{}
	r.snapshots, r.timeline.checkpoints = nil, nil
	r.recorder = recorder{}
	r.err, r.mustDrop, r.begun = cause, false, true
	r.pauseWith("The world was stopped, and your changes are kept: u undoes the last, g goes to an earlier cycle and s saves.")
	r.publish()
	_ = r.session.account.setUsed(0)
}
