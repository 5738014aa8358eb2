package ring

import (
	"fmt"
	"math"
	"strings"

	"peerscope/chord"
	"peerscope/tui/draw"
)

// picture draws an outline. Separate rings, and the laps of a loopy one, lie
// on circles one inside the other.
type picture struct {
	draw.Ring
	*outline
	sparse, labelled bool
}

func (o *outline) picture(c draw.Canvas, withLabels bool) picture {
	p := picture{Ring: c.Ring(0), outline: o}
	if roomy := c.Ring(o.digits + 1); withLabels && roomy.Radius >= 14 {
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
	if n := p.find(id); n != nil {
		track.Radius = p.radius(n.Track)
	}
	return track
}

// drawLinks draws every node's way to its successor, the faulty ones on top.
func (p picture) drawLinks() {
	if p.health.Laps == 1 {
		p.Outline(draw.Faint)
	}
	for verdict, look := range verdictLooks {
		for i := range p.nodes {
			switch n := &p.nodes[i]; {
			case n.Successor.Verdict != chord.Verdict(verdict):
			case n.Joining:
			case n.severed:
				p.drawLink(n, draw.Bad)
			case p.sides > 1 && n.Successor.Verdict != chord.Dead:
				p.drawLink(n, sideStyle(n.side))
			default:
				p.drawLink(n, look.style)
			}
		}
	}
}

// drawLink goes clockwise, and spirals if the successor is on another track.
func (p picture) drawLink(n *node, style draw.Style) {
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
		if !n.severed || step%3 == 0 {
			p.Plotter.Dot(p.Centre.Polar(n.ID.Turn()+along*share, from+along*(to-from)), style)
		}
	}
	if n.severed && p.sparse {
		p.Plotter.Mark(p.Centre.Polar(n.ID.Turn()+share/2, (from+to)/2), draw.Bad|draw.Bold, cutGlyph)
	}
}

// drawNodes marks every node of a sparse ring. On a dense one it marks the
// faults, or as many of them as leave the ring in sight.
func (p picture) drawNodes() {
	every := func(count int) int {
		if p.sparse {
			return 1
		}
		return 1 + count/(1+int(p.Radius/2))
	}
	missed := p.goneIDs()
	for i := 0; i < len(missed); i += every(len(missed)) {
		p.Mark(missed[i].Turn(), draw.Bad|draw.Bold, goneGlyph)
	}
	var marked []*node
	for i := range p.nodes {
		if n := &p.nodes[i]; p.sparse || p.sides > 1 || n.Successor.Verdict != chord.Right {
			marked = append(marked, n)
		}
	}
	for i := 0; i < len(marked); i += every(len(marked)) {
		style, glyph := p.mark(marked[i])
		p.Plotter.Mark(p.place(marked[i].ID, marked[i].Track), style, glyph)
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
	for _, id := range p.goneIDs() {
		p.Label(id.Turn(), draw.Bad, p.format(id))
	}
}

// drawKeys writes keys inside the ring, beside the nodes that hold them. Where there is room the copies follow.
func (p picture) drawKeys(stores []store) {
	if !p.labelled || !p.sparse {
		return
	}
	write := func(holder chord.ID, keys []chord.ID, style draw.Style, format string) {
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i] = "k" + p.format(key)
		}
		text := fmt.Sprintf(format, strings.Join(names, " "))
		if len(text) > int(p.Radius/2) {
			text = fmt.Sprintf(format, draw.Plural(len(keys), "key"))
		}
		for inward := 5.0; len(keys) > 0 && inward < 18; inward += 2 {
			at := p.Centre.Polar(holder.Turn(), p.trackOf(holder).Radius-inward)
			at.X -= math.Sin(2*math.Pi*holder.Turn()) * float64(len(text)-1)
			if p.Plotter.Label(at, style, text) {
				break
			}
		}
	}
	for _, st := range stores {
		write(st.id, st.main, draw.Warn, "%s")
	}
	for _, st := range stores {
		if p.Radius >= 40 {
			write(st.id, st.copies, draw.Faint, "(%s)")
		}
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
		if verdict := p.lookOf(t.ID, finger.Link); verdict != verdictLooks[chord.Right] {
			style = verdict.style
		}
		if finger.To != t.ID {
			p.trackOf(t.ID).Hop(t.ID.Turn(), finger.To.Turn(), style)
		}
	}
}

// markSelected leaves a node its own mark if that says something, and then only its label stands out.
func (p picture) markSelected(t *chord.Tables) {
	style, glyph := draw.Accent, '◉'
	if n := p.find(t.ID); n != nil && p.sparse && (p.sides > 1 || t.Successor.Verdict != chord.Right) {
		style, glyph = p.mark(n)
	}
	p.trackOf(t.ID).Mark(t.ID.Turn(), style|draw.Bold, glyph)
	if p.labelled {
		p.Label(t.ID.Turn(), draw.Accent|draw.Bold|draw.Reverse, p.format(t.ID))
	}
}

func (p picture) markFingers(t *chord.Tables) {
	if p.sparse {
		return
	}
	for i := len(t.Fingers) - 1; i >= 0; i-- {
		if to := t.Fingers[i].To; p.At(to.Turn()).Distance(p.At(t.ID.Turn())) > 6 {
			p.point(to, draw.Accent, '○', p.format(to))
		}
	}
}
