package trace

import (
	"math"
	"slices"

	"peerscope/tui/draw"
	"peerscope/world"
	"peerscope/world/node"
)

// lingerTime is how long a slow run still shows a message that has died, or that took no time.
const lingerTime = node.Cycle / 16

const movingGlyph = '*'

// Moving returns the messages that a picture shows: within a cycle all that are under way,
// and between cycles only those of a story. The one just stepped to comes last.
func (l *Log) Moving() []*node.Record {
	var moving []*node.Record
	for _, r := range l.Flying {
		if r.Weight == node.Notable || l.Within && !l.Stepped && r.Weight != node.Background {
			moving = append(moving, r)
		}
	}
	const mostStill = 6 // more would hide the one step, or the picture
	if len(moving) > mostStill && (l.Stepped || !l.Within) {
		moving = nil
	}
	if l.Stepped {
		return append(moving, l.Step())
	}
	for _, r := range slices.Backward(l.Past) {
		if !l.Within || l.Now-r.Arrived > lingerTime {
			break
		}
		if r.Weight != node.Background && r.Kind != node.Timer && (Died(r) || r.Sent == r.Arrived) {
			moving = append(moving, r)
		}
	}
	return moving
}

// A Picture is where messages are drawn as they travel.
type Picture struct {
	Plot  draw.Plotter
	Place func(p world.Peer) (at draw.Point, pictured bool)
	// Centre, if set, is a ring's. Messages bow toward it, so that those between neighbours stay off the ring.
	Centre *draw.Point
}

// A route is the curve that a message follows.
type route struct {
	plot           draw.Plotter
	from, bend, to draw.Point
}

func (r route) at(share float64) draw.Point { return r.from.Along(r.bend, r.to, share) }

func (r route) length() float64 { return max(r.from.Distance(r.at(0.5))+r.at(0.5).Distance(r.to), 1) }

// draw puts a dot at every so many along a part of the route.
func (r route) draw(from, to, every float64, style draw.Style) {
	for share, step := max(from, 0), every/r.length(); share < to; share += step {
		r.plot.Dot(r.at(share), style)
	}
}

// DrawMoving draws messages between the places of their peers. Draw it before the peers, so that they stay in sight.
func (l *Log) DrawMoving(picture Picture) {
	for _, r := range l.Moving() {
		from, fromPictured := picture.Place(r.From)
		to, toPictured := picture.Place(r.To)
		way := route{picture.Plot, from, from.Toward(to, 0.5), to}
		if c := picture.Centre; c != nil {
			way.bend = way.bend.Toward(*c, min(0.5, 16/max(way.bend.Distance(*c), 1)))
		}
		if fromPictured && toPictured {
			l.drawMessage(r, way)
		}
	}
}

func (l *Log) drawMessage(r *node.Record, way route) {
	const gap, tail = 5, 8 // dots
	style, come := Style(r), l.Progress(r)
	if r.Sent == r.Arrived {
		come = float64(l.Now-r.Sent) / float64(lingerTime)
	}
	// It stops short of its peer, or half way if it never gets there.
	end := max(1-gap/way.length(), 0.5)
	if r.Fate == node.Lost || r.Fate == node.Severed {
		end = 0.5
	}
	come *= end
	switch {
	case r.Kind == node.Timer:
		way.plot.Circle(way.to, gap+1, style)
	case Died(r):
		way.draw(0, end, 1, style)
		way.plot.Mark(way.at(end), style|draw.Bold, '✕')
	case r == l.Step():
		way.draw(0, end, 1, style|draw.Bold)
		way.plot.Mark(way.at(end), style|draw.Bold, arrowhead(way.at(end), way.to))
		if way.length() > float64(4*len(r.Kind)+4*gap) {
			way.plot.Label(way.at(0.5), style|draw.Bold, r.Kind)
		}
	case Eventful(r):
		way.draw(come, end, 3, style.Dim())
		way.draw(0, come, 1, style.Dim())
		way.plot.Mark(way.at(come), style|draw.Bold, movingGlyph)
	default:
		way.draw(come-tail/way.length(), come, 1, style.Dim())
		way.plot.Mark(way.at(come), style, movingGlyph)
	}
}

func arrowhead(from, to draw.Point) rune {
	eighths := int(math.Round(math.Atan2(to.Y-from.Y, to.X-from.X) / (math.Pi / 4)))
	return []rune("→↘↓↙←↖↑↗")[(eighths+8)%8]
}

// DrawSteps draws a pane with the latest steps of a story, the last one in full. With none it shows a hint.
func (l *Log) DrawSteps(c draw.Canvas, hint string) {
	c = c.Pane("Steps", "N on, B back")
	steps := l.Shown()
	if len(steps) == 0 {
		if l.Missing != "" {
			hint = l.Missing
		}
		c.Wrap(draw.Muted, hint)
		return
	}
	if l.Missing != "" && c.H > 8 {
		c = c.Wrap(draw.Warn, l.Missing)
	}
	text := func(r *node.Record) string { return l.Sentence(r) + " " + l.Effect(r) }
	last := steps[len(steps)-1]
	room := c.H - len(draw.Lines(l.Sentence(last), c.W))
	if len(last.Changes) > 0 {
		room -= len(draw.Lines(l.Effect(last), c.W))
	}
	first := len(steps) - 1
	for ; first > 0 && len(draw.Lines(text(steps[first-1]), c.W-2)) < room; first-- {
		room -= len(draw.Lines(text(steps[first-1]), c.W-2))
	}
	for _, r := range steps[first : len(steps)-1] {
		c.Set(0, 0, Style(r).Dim(), '•')
		c = c.Below(c.H - c.Sub(2, 0, c.W-2, c.H).Wrap(draw.Muted, text(r)).H)
	}
	if first < len(steps)-1 {
		c = c.Below(1)
	}
	l.DrawSentence(c, last)
}
