// Package screen is what a screen of the terminal UI implements.
//
// The simulation and the UI run on different goroutines, and a screen has a
// part on each. Its capture function runs between cycles, reads the world and
// returns a snapshot. Its [View] belongs to one viewer: it holds the selection,
// draws the snapshot and answers keys. All that the view tells the capture is a
// small comparable query, so viewers who ask the same share one snapshot.
//
//	var Screen = screen.Define(
//		screen.Info{Name: "Ring", Protocol: "chord", About: "..."},
//		capture, // func(*world.World, query) snapshot
//		func() screen.View[query, snapshot] { return &view{} },
//	)
//
// One line in tui/screens registers it.
package screen

import (
	"cmp"

	"peerscope/tui/draw"
	"peerscope/tui/trace"
	"peerscope/world"
)

// Info describes a screen.
type Info struct {
	Name string
	// About says in a sentence or two what the screen shows and what to try.
	About string
	// Words explains what a newcomer would not know. The help lists them before the keys.
	Words []Word
	// Protocol, if set, must be running. Otherwise the UI says how to turn it
	// on, and calls neither the capture nor the view.
	Protocol string
	// Pane, if set, is the screen's part of the Overview.
	Pane Screen
}

func (i Info) appliesTo(w *world.World) bool {
	return i.Protocol == "" || w.Settings().Runs(i.Protocol)
}

// A Word is an entry of a screen's glossary. Its meaning has no full stop.
type Word struct{ Term, Meaning string }

// A View is one viewer's state of a screen with query Q and snapshot S.
// It must not change a snapshot, which other viewers may share. It may also be a [Chooser].
type View[Q comparable, S any] interface {
	// Query says what to capture. When it changes, a new snapshot follows;
	// until then the view draws the old one.
	Query() Q
	// Draw paints the whole body: 80x19 on a small terminal, but any size can come.
	Draw(c draw.Canvas, snapshot *S)
	// Keys lists every key of the screen. The manual calls it with a zero snapshot.
	Keys(snapshot *S) []Key
}

// A Describer is a View with pages that Info.About does not fit. For the others it returns "".
type Describer interface {
	About() string
}

// A Screen is a definition made by Define, DefineTracing or DefinePane.
type Screen interface {
	Info() Info
	// Open returns a new viewer's instance.
	Open() Instance
}

// An Instance is a View as the UI sees it, without its types.
type Instance interface {
	Probe() Probe
	Draw(c draw.Canvas, snapshot any)
	// Keys takes a nil snapshot for a zero one.
	Keys(snapshot any) []Key
	// Choices does too.
	Choices(snapshot any) []Choice
	Describer
}

// A Probe takes a snapshot. Probes are comparable, and equal ones take equal snapshots.
type Probe interface {
	// Capture returns nil if the world has nothing to show.
	Capture(w *world.World) any
}

// Define makes a screen. The capture must leave the world as it is, its random
// streams and counters included, and copy whatever it keeps. The size of its
// snapshot must not grow with the population.
func Define[Q comparable, S any](info Info, capture func(*world.World, Q) S, open func() View[Q, S]) Screen {
	return DefineTracing(info, nil, func(w *world.World, query Q, _ *trace.Log) S { return capture(w, query) }, open)
}

// DefineTracing makes a screen that also shows messages. The filter says which, or reports
// false for none, and N and B then step through these. It sees the world at the end of
// the cycle, while the capture may see it within one.
func DefineTracing[Q comparable, S any](
	info Info, filter func(*world.World, Q) (trace.Filter, bool), capture func(*world.World, Q, *trace.Log) S, open func() View[Q, S],
) Screen {
	return &definition[Q, S]{info, filter, capture, open}
}

// DefinePane makes a pane for the Overview, which shows it while the protocol
// runs. The pane draws its own frame, in 40x7 cells or more.
func DefinePane[S any](protocol string, capture func(*world.World) S, paint func(draw.Canvas, *S)) Screen {
	return Define(Info{Protocol: protocol},
		func(w *world.World, _ struct{}) S { return capture(w) },
		func() View[struct{}, S] { return paneView[S](paint) })
}

type paneView[S any] func(draw.Canvas, *S)

func (paneView[S]) Query() struct{}            { return struct{}{} }
func (p paneView[S]) Draw(c draw.Canvas, s *S) { p(c, s) }
func (paneView[S]) Keys(*S) []Key              { return nil }

type definition[Q comparable, S any] struct {
	info    Info
	filter  func(*world.World, Q) (trace.Filter, bool) // nil if it shows no messages
	capture func(*world.World, Q, *trace.Log) S
	open    func() View[Q, S]
}

func (d *definition[Q, S]) Info() Info     { return d.info }
func (d *definition[Q, S]) Open() Instance { return instance[Q, S]{d, d.open()} }

type instance[Q comparable, S any] struct {
	of   *definition[Q, S]
	view View[Q, S]
}

func (i instance[Q, S]) Probe() Probe {
	p := probe[Q, S]{i.of, i.view.Query()}
	if i.of.filter != nil {
		return tracingProbe[Q, S]{p}
	}
	return p
}

func (i instance[Q, S]) Draw(c draw.Canvas, snapshot any) { i.view.Draw(c, snapshot.(*S)) }

func (i instance[Q, S]) Keys(snapshot any) []Key { return i.view.Keys(orZero[S](snapshot)) }

func (i instance[Q, S]) Choices(snapshot any) []Choice {
	if chooser, ok := i.view.(Chooser[S]); ok {
		return chooser.Choices(orZero[S](snapshot))
	}
	return nil
}

func (i instance[Q, S]) About() string {
	if describer, ok := i.view.(Describer); ok {
		return cmp.Or(describer.About(), i.of.info.About)
	}
	return i.of.info.About
}

func orZero[S any](snapshot any) *S {
	if snapshot == nil {
		return new(S)
	}
	return snapshot.(*S)
}

type probe[Q comparable, S any] struct {
	of    *definition[Q, S]
	query Q
}

func (p probe[Q, S]) Capture(w *world.World) any { return p.CaptureWith(w, &trace.Log{}) }

func (p probe[Q, S]) CaptureWith(w *world.World, log *trace.Log) any {
	if !p.of.info.appliesTo(w) {
		return nil
	}
	return new(p.of.capture(w, p.query, log))
}

// A tracingProbe is a live.Tracer.
type tracingProbe[Q comparable, S any] struct{ probe[Q, S] }

func (p tracingProbe[Q, S]) Filter(w *world.World) (trace.Filter, bool) {
	if !p.of.info.appliesTo(w) {
		return trace.Filter{}, false
	}
	return p.of.filter(w, p.query)
}
