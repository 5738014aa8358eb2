package sim

// Chain is what one kind of request does.
type Chain struct {
	Steps []Step
	// Variation is that of a factor, of mean 1, on all the times of one request.
	Variation float64
}

// Step is a call to a service if it has a Time, a group if it has Steps, and
// otherwise only its Gap. Times follow gamma distributions. A variation is the
// standard deviation over the mean: 0 is constant, and 1 exponential.
type Step struct {
	Service         int
	Time, Variation float64
	// Gap passes before each repeat, and occupies no instance.
	Gap, GapVariation float64
	// A request takes the step with this Probability, and then Repeat times in a
	// row. A Repeat of 2.5 is two or three.
	Probability, Repeat float64
	Steps               []Step
	Parallel            bool // Steps start together, and the slowest ends the group
}

// Call returns a step that is taken once, with an exponential time.
func Call(service int, time float64) Step {
	return Step{Service: service, Time: time, Variation: 1, Probability: 1, Repeat: 1}
}

// node is a step, linked to the one that follows it.
type node struct {
	time, variation, gap, gapVariation float64
	probability, repeat                float64
	chain, service, queue              int32
	next                               int32 // or None
	child, branches                    int32 // branches are consecutive nodes
	priority                           uint8
}

type chain struct {
	first, end int32 // its nodes
	variation  float64
}

func (s *Sim) compile(steps []Step, chain int32, parallel bool) {
	first := len(s.nodes)
	for i, step := range steps {
		n := node{
			time: step.Time, variation: step.Variation, gap: step.Gap, gapVariation: step.GapVariation,
			probability: step.Probability, repeat: step.Repeat,
			chain: chain, service: int32(step.Service), queue: int32(step.Service), next: None,
		}
		s.detailed = s.detailed || step.Repeat != 1 || len(step.Steps) > 0
		if !parallel && i+1 < len(steps) {
			n.next = int32(first + i + 1)
		}
		s.nodes = append(s.nodes, n)
	}
	for i, step := range steps {
		n := &s.nodes[first+i]
		n.child, n.branches = int32(len(s.nodes)), int32(min(1, len(step.Steps)))
		if step.Parallel {
			n.branches = int32(len(step.Steps))
		}
		s.compile(step.Steps, chain, step.Parallel)
	}
}
