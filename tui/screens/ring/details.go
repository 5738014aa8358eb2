package ring

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"peerscope/chord"
	"peerscope/tui/draw"
)

// putLink writes a pointer, with a glyph if it is at fault.
func (s *snapshot) putLink(pen draw.Pen, of *chord.Tables, link chord.Link) draw.Pen {
	if link.To == of.ID {
		return pen.Put(draw.Muted, "none")
	}
	look := s.lookOf(of.ID, link)
	if look == verdictLooks[chord.Right] {
		return pen.Put(draw.Plain, s.format(link.To)+" ")
	}
	return pen.Put(look.style, s.format(link.To)+string(look.glyph)+" ")
}

// drawNode shows a node's tables. Chosen, if set, is the step of a lookup that came from them.
func (s *snapshot) drawNode(c draw.Canvas, t *chord.Tables, chosen *chord.Step) {
	note := ""
	switch {
	case chosen != nil:
		note = "chose " + s.format(chosen.To)
	case t.Joining:
		note = "joining"
	}
	c = c.Pane("Node "+s.format(t.ID), note)
	// A lookup has more use for the fingers than for the rest.
	if !s.query.tracing || c.H >= len(t.Fingers)+5 {
		s.putLink(c.At(0, 0).Put(draw.Muted, "before  "), t, t.Predecessor)
		c.At(0, 2).Put(draw.Muted, "keys    ").Put(draw.Plain, fmt.Sprintf("%d owned, %d spare", t.Owned, t.Replicas))
		s.drawSuccessors(c.Row(1), t, chosen)
		c = c.Below(4)
	} else {
		s.drawSuccessors(c.Row(0), t, chosen)
		c = c.Below(1)
	}
	if c.H > 1 {
		s.drawFingers(c, t, chosen)
	}
}

func (s *snapshot) drawSuccessors(c draw.Canvas, t *chord.Tables, chosen *chord.Step) {
	if chosen != nil && (chosen.Kind == chord.Delivered || !slices.ContainsFunc(t.Fingers, func(f chord.Finger) bool { return f.To == chosen.To })) {
		c.Shade(draw.Selected)
	}
	pen := c.At(0, 0).Put(draw.Muted, "next    ")
	if len(t.Successors) == 0 {
		pen.Put(draw.Muted, "none")
	}
	for i, link := range t.Successors {
		if left := len(t.Successors) - i; left > 1 && pen.X+2*s.digits+3 > c.W {
			pen.Put(draw.Muted, fmt.Sprint("+", left))
			break
		}
		pen = s.putLink(pen, t, link)
	}
}

func (s *snapshot) drawFingers(c draw.Canvas, t *chord.Tables, chosen *chord.Step) {
	used, end := -1, len(t.Fingers)
	for i, finger := range t.Fingers {
		if chosen != nil && chosen.Kind != chord.Delivered && finger.To == chosen.To {
			used, end = i, min(max(i+2, c.H-1), len(t.Fingers))
		}
	}
	// Where they do not all fit, the near fingers go: they repeat the successor.
	first := max(0, min(end-c.H+1, end-1))
	if used >= 0 {
		first = min(first, used)
		c.Row(1 + used - first).Shade(draw.Selected)
	}
	c.Table(draw.Table{
		Columns: []draw.Column{{Title: "finger"}, {Title: "start", Right: true}, {Title: "node", Right: true}, {}},
		Rows:    min(end-first, c.H-1),
		Row: func(i int) []draw.Cell {
			finger := t.Fingers[first+i]
			ahead, to, verdict := fmt.Sprint("+2^", finger.Power), s.format(finger.To), s.lookOf(t.ID, finger.Link)
			if s.width <= widestDecimal {
				ahead = fmt.Sprint("+", 1<<finger.Power)
			}
			if finger.To == t.ID && finger.Verdict != chord.Right {
				to, verdict.word = draw.Dash, "unknown"
			}
			if first+i == used {
				verdict.word += " ◂"
			}
			return []draw.Cell{
				{Text: ahead, Style: draw.Muted}, {Text: s.format(finger.Start)},
				{Text: to, Style: draw.Accent}, {Text: verdict.word, Style: verdict.style},
			}
		},
	})
}

func (s *snapshot) drawHops(c draw.Canvas) {
	half := math.Log2(float64(s.total)) / 2
	c = c.Pane("Hops per lookup", "½ log₂ N = "+draw.Fixed(half, 1))
	if len(s.hops) == 0 {
		c.Notice("No lookups yet", "")
		return
	}
	counts := make([]float64, max(len(s.hops), int(2*half)+1))
	for hops, count := range s.hops {
		counts[hops] = float64(count)
	}
	c.Histogram(draw.Histogram{Counts: counts, Style: draw.Info, Unit: "hops", Counted: "lookups"})
}

func (s *snapshot) drawKeysPerPeer(c draw.Canvas) {
	const mostBins = 40
	most := slices.Max(s.keysPerPeer)
	c = c.Pane("Keys per peer", fmt.Sprintf("mean %s, most %.0f", draw.Fixed(draw.Mean(s.keysPerPeer), 1), most))
	perBin := int(most)/mostBins + 1
	h := draw.Histogram{Counts: make([]float64, max(int(most)/perBin+1, 4)), Unit: "keys", Counted: "peers"}
	if perBin > 1 {
		h.To = float64(perBin * len(h.Counts))
	}
	for _, keys := range s.keysPerPeer {
		h.Counts[int(keys)/perBin]++
	}
	c.Histogram(h)
}

func (s *snapshot) drawHealth(c draw.Canvas) {
	chart := s.past.Chart(
		draw.Series{Name: "keys at their owner", Style: draw.Accent, Values: s.past.Series("chord_keys_placed")},
		draw.Series{Name: "right successors", Style: draw.Good, Values: s.past.Series("chord_correct")},
	)
	chart.Max, chart.FormatY = 1, draw.Percent
	c.Pane("Health", s.maintenanceText()).Chart(chart)
}

func (s *snapshot) maintenanceText() string {
	if s.settings.StabilizePeriod == 0 {
		return "no maintenance"
	}
	text := "stabilizing every " + strings.TrimPrefix(draw.Plural(s.settings.StabilizePeriod, "cycle"), "1 ")
	if s.settings.Probe == 0 {
		text += ", no probes"
	}
	return text
}
