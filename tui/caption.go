package tui

import (
	"fmt"
	"slices"
	"strings"

	"peerscope/lessons"
	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
)

const (
	// captionCycles is how long the text of an event stays, unless another follows.
	captionCycles = 100
	// reportCycles is the same for an event without one.
	reportCycles = 15
)

// A caption is the snapshot behind the text below every screen.
type caption struct {
	text string // of the latest event with a text or, for a short while, of any other
	last world.Row
}

type captionProbe struct{}

func (captionProbe) Capture(w *world.World) any {
	c := &caption{last: w.Last()}
	c.last.Values = slices.Clone(c.last.Values)
	c.text = latestText(w)
	if past := w.PastEvents(); c.text == "" && len(past) > 0 {
		if e := past[len(past)-1]; screen.ChangesWorld(e) && e.At <= w.Cycle() && w.Cycle() < e.At+reportCycles {
			c.text = fmt.Sprintf("Before cycle %s: %s.", draw.Count(e.At), screen.Describe(e, w.Config().Peers))
		}
	}
	return c
}

// latestText returns the text of a recent event, such as a say. An expectation's is only for its failure.
func latestText(w *world.World) string {
	for _, e := range slices.Backward(w.PastEvents()) {
		if w.Cycle() >= e.At+captionCycles {
			break
		}
		if e.Text != "" && !strings.HasPrefix(e.Do, "expect") {
			return e.Text
		}
	}
	return ""
}

func (m *Model) caption() *caption {
	if c, ok := m.frame.Snapshots[live.Request{Probe: captionProbe{}}].(*caption); ok {
		return c
	}
	return &caption{}
}

// fill puts the metrics' present values into a caption.
func (c *caption) fill(text string) string {
	return lessons.Fill(text, func(metric string, percent bool) string {
		value, _ := c.last.Get(metric)
		if percent {
			return draw.Percent(value)
		}
		return draw.Number(value)
	})
}
