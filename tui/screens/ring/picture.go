package ring

import (
	"cmp"
	"math"
	"slices"

	"peerscope/chord"
	"peerscope/tui/draw"
)

// looks gives each verdict a colour, and a glyph and a word for those without colour.
var looks = [...]struct {
	style draw.Style
	glyph rune
	word  string
}{
	chord.Right: {draw.Good, '●', "right"},
	chord.Wrong: {draw.Warn, '▲', "wrong"},
	chord.Dead:  {draw.Bad, '×', "dead"},
}

// picture draws an outline. Separate rings, and the laps of a loopy one, lie
// on circles one inside the other.
type picture struct {
	draw.Ring
	*outline
	sparse, labelled bool
}

func (o *outline) picture(c draw.Canvas, withLabels bool) picture {
	p := picture{Ring: c.Ring(0), outline: o}
	if roomy := c.Ring(o.digits + 1); withLabels && roomy.Radius > 20 {
		p.Ring, p.labelled = roomy, true
	}
	p.sparse = float64(o.total) <= p.Radius
	return p
}

func (p picture) radius(track int) float64 {
	const deepest = 3
	return p.Radius - float64(min(track, deepest))*max(4, p.Radius/8)
}

func (p picture) place(id chord.ID, track int) draw.Point {
	return p.Centre.Polar(id.Turn(), p.radius(track))
}

// trackOf returns the circle on which a node is drawn.
func (p picture) trackOf(id chord.ID) draw.Ring {
	track := p.Ring
	if i, found := slices.BinarySearchFunc(p.nodes, id, func(n chord.Node, id chord.ID) int { return cmp.Compare(n.ID, id) }); found {
		track.Radius = p.radius(p.nodes[i].Track)
	}
	return track
}

// drawLinks draws every node's way to its successor, the faulty ones on top.
func (p picture) drawLinks() {
	if p.health.Laps == 1 {
		p.Outline(draw.Faint)
	}
	for verdict, look := range looks {
		for _, n := range p.nodes {
			if n.Successor.Verdict == chord.Verdict(verdict) {
				p.drawLink(n, look.style)
			}
		}
	}
}

// drawLink goes clockwise, and spirals if the successor is on another track.
func (p picture) drawLink(n chord.Node, style draw.Style) {
	share := chord.Share(n.ID, n.Successor.To)
	if len(p.nodes) < p.total { // it stands for the nodes up to the next sample
		share = max(share, 1/float64(len(p.nodes)))
	}
	if n.Successor.To == n.ID && p.total > 1 {
		share = 0 // it knows nobody
	}
	from, to := p.radius(n.Track), p.radius(n.Successor.Track)
	if n.Successor.Verdict == chord.Dead {
		to = from
	}
	if !p.sparse { // a thousand long links must not cost a thousand circles
		share = min(share, 32/float64(len(p.nodes)))
	}
	steps := math.Ceil(2*math.Pi*share*p.Radius+math.Abs(to-from)) + 1
	for step := range int(steps) {
		along := float64(step) / steps
		p.Plotter.Dot(p.Centre.Polar(n.ID.Turn()+along*share, from+along*(to-from)), style)
	}
}

// drawNodes marks every node of a sparse ring. On a dense one it marks the
// faults, or as many of them as leave the ring in sight.
func (p picture) drawNodes() {
	var counts [len(looks)]int
	for _, n := range p.nodes {
		counts[n.Successor.Verdict]++
	}
	for verdict, look := range looks {
		every, seen := 1, 0
		if !p.sparse {
			if verdict == int(chord.Right) {
				continue
			}
			every += counts[verdict] / (1 + int(p.Radius/2))
		}
		for _, n := range p.nodes {
			if n.Successor.Verdict != chord.Verdict(verdict) {
				continue
			}
			if seen++; seen%every == 0 {
				p.Plotter.Mark(p.place(n.ID, n.Track), look.style, look.glyph)
			}
		}
	}
}

// drawLabels names the nodes of a sparse ring and the quarters of a dense one,
// where that covers nothing more important.
func (p picture) drawLabels() {
	if !p.labelled {
		return
	}
	if !p.sparse {
		for quarter := range chord.ID(4) {
			p.Label((quarter << 62).Turn(), draw.Faint, p.format(quarter<<62))
		}
		return
	}
	for _, n := range p.nodes {
		p.Label(n.ID.Turn(), draw.Plain, p.format(n.ID))
	}
	for _, key := range p.keys {
		p.Plotter.Label(p.Scaled(0.84).At(key.Turn()), draw.Muted, "k"+p.format(key))
	}
}

func (p picture) point(id chord.ID, style draw.Style, glyph rune, label string) {
	p.trackOf(id).Mark(id.Turn(), style, glyph)
	if p.labelled {
		p.Label(id.Turn(), style, label)
	}
}

func (p picture) drawFingers(t *chord.Tables) {
	for _, finger := range t.Fingers {
		style := draw.Accent
		if finger.Verdict != chord.Right {
			style = looks[finger.Verdict].style
		}
		if finger.To != t.ID {
			p.trackOf(t.ID).Hop(t.ID.Turn(), finger.To.Turn(), style)
		}
	}
}

func (p picture) markFingers(t *chord.Tables) {
	p.point(t.ID, draw.Accent|draw.Bold, '◉', p.format(t.ID))
	if p.sparse {
		return
	}
	for i := len(t.Fingers) - 1; i >= 0; i-- {
		if to := t.Fingers[i].To; p.At(to.Turn()).Distance(p.At(t.ID.Turn())) > 6 {
			p.point(to, draw.Accent, '○', p.format(to))
		}
	}
}

func stepStyle(step chord.Step) draw.Style {
	return [...]draw.Style{chord.Forwarded: draw.Info, chord.TimedOut: draw.Bad, chord.Delivered: draw.Good}[step.Kind]
}

// drawPath draws the first so many steps of a lookup.
func (p picture) drawPath(t *chord.Trace, shown int) {
	for _, step := range t.Steps[:shown] {
		if step.Kind == chord.TimedOut {
			p.Plotter.Dotted(p.At(step.From.Turn()), p.At(step.To.Turn()), draw.Bad)
		} else {
			p.trackOf(step.From).Hop(step.From.Turn(), step.To.Turn(), stepStyle(step))
		}
	}
}

func (p picture) markPath(t *chord.Trace, shown int) {
	if p.labelled {
		p.Label(t.Key.Turn(), draw.Warn|draw.Bold, "key "+p.format(t.Key))
	}
	p.point(t.Origin, draw.Accent|draw.Bold, '◉', p.format(t.Origin))
	hops := 0
	for _, step := range t.Steps[:shown] {
		glyph := '○'
		switch step.Kind {
		case chord.TimedOut:
			glyph = '×'
		case chord.Forwarded:
			if hops++; hops <= 9 {
				glyph = rune('0' + hops)
			}
		}
		p.point(step.To, stepStyle(step)|draw.Bold, glyph, p.format(step.To))
	}
	p.Mark(t.Key.Turn(), draw.Warn|draw.Bold, '◆')
}
