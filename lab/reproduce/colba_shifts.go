package reproduce

import (
	"context"
	"fmt"

	"peerscope/colba"
	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/world"
)

// colbaPhase holds means over a stretch of cycles, by chain.
type colbaPhase struct {
	response  []float64
	instances [][7]float64 // at each of the six services, and at all of them
}

const colbaAllServices = 6

func colbaChains(w *world.World) []colba.ChainState {
	sys, _ := world.Find[*colba.System](w)
	return sys.States()[0].Chains
}

// colbaObserve runs a world up to one cycle unwatched, and on to another.
func colbaObserve(ctx context.Context, w *world.World, from, to int) (colbaPhase, error) {
	if err := lab.Advance(ctx, w, from, nil); err != nil {
		return colbaPhase{}, err
	}
	const every = 10 // cycles between samples of the allocation
	start := colbaChains(w)
	phase := colbaPhase{instances: make([][7]float64, len(start))}
	for w.Cycle() < to {
		if err := lab.Advance(ctx, w, w.Cycle()+every, nil); err != nil {
			return phase, err
		}
		for c, chain := range colbaChains(w) {
			for _, step := range chain.Steps {
				share := float64(step.Instances) * every / float64(to-from)
				phase.instances[c][step.Service] += share
				phase.instances[c][colbaAllServices] += share
			}
		}
	}
	for c, chain := range colbaChains(w) {
		phase.response = append(phase.response, chain.Total.MeanSince(start[c].Total))
	}
	return phase, lab.Violated(w)
}

// colbaShift is an experiment that changes something midway.
type colbaShift struct {
	experiment, figure, caption string
	phases                      [2]string
	start, change               []world.Event
	seeds                       [][2]colbaPhase
}

func (x *colbaShift) run(ctx context.Context, r *Report) error {
	const settling = 100
	s, err := Variant("colba", "colba.baselines=false", "load=0.65")
	if err != nil {
		return err
	}
	length := Scale(r, 1000, 400)
	s.Events = x.start
	for _, e := range x.change {
		e.At = length + 1
		s.Events = append(s.Events, e)
	}
	x.seeds, err = lab.Seeds(ctx, s, Scale(r, 10, 2), func(s *world.Scenario) (phases [2]colbaPhase, err error) {
		w, err := world.New(s)
		for i := 0; i < 2 && err == nil; i++ {
			phases[i], err = colbaObserve(ctx, w, i*length+settling, (i+1)*length)
		}
		return phases, err
	})
	if err != nil {
		return err
	}
	x.plot(r, "instances", "instances held", func(p colbaPhase, c int) float64 { return p.instances[c][colbaAllServices] })
	x.plot(r, "response", "mean response, cycles", func(p colbaPhase, c int) float64 { return p.response[c] })
	return nil
}

func (x *colbaShift) samples(phase int, pick func(colbaPhase) float64) (values []float64) {
	for _, seed := range x.seeds {
		values = append(values, pick(seed[phase]))
	}
	return values
}

func (x *colbaShift) plot(r *Report, name, label string, pick func(p colbaPhase, chain int) float64) {
	f := r.Figure(x.figure+"-"+name, x.experiment, "chain", label)
	f.Caption = x.caption
	f.X.Names = []string{"c1", "c2", "c3", "c4", "c5", "c6", "c7"}
	for phase, phaseName := range x.phases {
		series := f.Add(phaseName, figure.Bars)
		for c := range f.X.Names {
			series.Add(float64(c), x.samples(phase, func(p colbaPhase) float64 { return pick(p, c) })...)
		}
	}
}

// compare adds a row for each phase. It words the change, and whether it goes
// the way that the slides say: up for a sign of +1, down for -1.
func (x *colbaShift) compare(r *Report, metric string, sign float64, pick func(colbaPhase) float64) string {
	var means [2]float64
	for phase, name := range x.phases {
		values := x.samples(phase, pick)
		r.Add(x.experiment, name, metric, None, values...)
		means[phase] = meanOf(values)
	}
	verdict := "the slides' direction"
	if sign*(means[1]-means[0]) <= 0 {
		verdict = "not " + verdict
	}
	return fmt.Sprintf("%s from %.3g to %.3g (%s)", metric, means[0], means[1], verdict)
}

func colbaHeld(chain, service int) func(colbaPhase) float64 {
	return func(p colbaPhase) float64 { return p.instances[chain-1][service] }
}

func colbaArrivalRate(ctx context.Context, r *Report) error {
	x := colbaShift{
		experiment: "Arrival rate: the tight chain c5 surges", figure: "arrival-rate",
		caption: "The chains' bounds are 10, 8, 6, 7, 2, 4 and 2, as on the slides.",
		phases:  [2]string{"c5 at 1.0x", "c5 at 1.5x"}, change: []world.Event{{Do: "surge", Key: "c5", Value: 1.5}},
	}
	if err := x.run(ctx, r); err != nil {
		return err
	}
	r.Findf("The slides' text gives directions and no numbers. A surge of c5 takes %s, %s and %s.",
		x.compare(r, "c5's instances", +1, colbaHeld(5, colbaAllServices)),
		x.compare(r, "c1's instances", -1, colbaHeld(1, colbaAllServices)),
		x.compare(r, "c1's response", +1, func(p colbaPhase) float64 { return p.response[0] }))
	for phase, name := range x.phases {
		r.Add(x.experiment, name, "c5's response", None, x.samples(phase, func(p colbaPhase) float64 { return p.response[4] })...).Notef("its bound is 2")
	}
	return nil
}

func colbaWorstResponse(ctx context.Context, r *Report) error {
	x := colbaShift{
		experiment: "Worst response: c4 and c7 swap their bounds", figure: "worst-response",
		caption: "The chains' bounds start as 3, 3, 2, 5, 4, 2 and 9, as on the slides.",
		phases:  [2]string{"c4 at 5, c7 at 9", "c4 at 9, c7 at 5"},
		change:  []world.Event{{Do: "bound", Key: "c4", Value: 9}, {Do: "bound", Key: "c7", Value: 5}},
	}
	for c, bound := range []float64{3, 3, 2, 5, 4, 2, 9} {
		x.start = append(x.start, world.Event{Do: "bound", Key: fmt.Sprint("c", c+1), Value: bound})
	}
	if err := x.run(ctx, r); err != nil {
		return err
	}
	const first, sixth = 0, 5
	r.Findf("Swapping the bounds of c4 and c7 takes %s, %s and %s.",
		x.compare(r, "c7's instances of A", +1, colbaHeld(7, first)),
		x.compare(r, "c7's instances of F", +1, colbaHeld(7, sixth)),
		x.compare(r, "c4's instances of F", -1, colbaHeld(4, sixth)))
	return nil
}
