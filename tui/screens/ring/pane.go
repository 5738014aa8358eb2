package ring

import (
	"fmt"
	"math"
	"slices"

	"peerscope/chord"
	"peerscope/tui/draw"
)

func drawPane(c draw.Canvas, o *outline) {
	c = c.Pane("Chord ring", draw.Plural(o.total, "node"))
	if o.total == 0 {
		c.Notice("No nodes", "")
		return
	}
	const factsWidth, gap = 18, 2
	columns := c.Cols(min(2*c.H+1, c.W-factsWidth-gap), gap, draw.Flex(1))
	p := o.picture(columns[0], false)
	if o.anyLookup {
		p.drawPath(o.lookupOf(&o.last, len(o.last.Steps)))
	}
	p.drawLinks()
	p.drawNodes()
	if o.anyLookup {
		p.point(o.last.Origin, draw.Accent|draw.Bold, '◉', "")
		p.point(o.last.Key, draw.Warn|draw.Bold, '◆', "")
	}
	facts := o.facts()
	side := columns[2].Middle(columns[2].W, len(facts)+3)
	side = side.Facts(facts...)
	side.Text(0, 0, draw.Faint, fmt.Sprintf("* last %d cycles", recentCycles))
	side = side.Below(1)
	side.Legend(draw.Symbol{Glyph: "◉", Style: draw.Accent, Meaning: "asker"}, draw.Symbol{Glyph: "◆", Style: draw.Warn, Meaning: "key"})
}

// shape says in a few words whether the ring is whole.
func (o *outline) shape() (string, draw.Style) {
	switch {
	case o.health.Rings > 1:
		return draw.Plural(o.health.Rings, "ring"), draw.Bad
	case o.health.Laps > 1:
		return fmt.Sprint("loopy ×", o.health.Laps), draw.Bad
	}
	if o.sides > 1 {
		return "cut ring", draw.Warn
	}
	gaps := 0
	for _, n := range o.nodes {
		if n.Successor.Verdict == chord.Dead {
			gaps++
		}
	}
	if gaps > 0 && len(o.nodes) == o.total {
		return draw.Plural(gaps, "gap"), draw.Warn
	}
	return "1 ring", draw.Good
}

// recentCycles is the number of cycles over which the facts smooth a rate.
const recentCycles = 20

// answered returns the share of recent lookups that reached the true owner.
func (o *outline) answered() float64 {
	past := o.past.Tail(recentCycles)
	lookups, failed := past.Series("chord_lookups"), past.Series("chord_failed")
	if len(lookups) == 0 {
		return math.NaN()
	}
	return 1 - (slices.Max(failed)-failed[0])/(slices.Max(lookups)-lookups[0])
}

func (o *outline) facts() []draw.Fact {
	shape, style := o.shape()
	mean := func(metric string) float64 { return draw.Mean(o.past.Tail(recentCycles).Series(metric)) }
	graded := func(label string, share float64) draw.Fact {
		return draw.Fact{Label: label, Value: draw.Percent(share), Style: draw.Grade(share, 0.99, 0.9)}
	}
	return []draw.Fact{
		{Label: "shape", Value: shape, Style: style},
		graded("correct", o.health.Correct),
		{Label: "hops*", Value: draw.Fixed(mean("chord_hops"), 1)},
		graded("found*", o.answered()),
		{Label: "latency*", Value: draw.Fixed(mean("chord_latency_ms"), 0) + " ms"},
		graded("keys", o.health.KeysPlaced),
	}
}
