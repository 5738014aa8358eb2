package ring

import (
	"fmt"
	"strings"

	"peerscope/chord"
	"peerscope/tui/draw"
)

// A lookup is a traced one, of which the first few steps are shown.
type lookup struct {
	*chord.Trace
	shown int
	// recursive is true if each node passes it on, and false if the origin asks each itself.
	recursive bool
}

// lookupOf takes a lookup with a timeout for iterative, as a recursive one that fails is repeated that way.
func (o *outline) lookupOf(t *chord.Trace, shown int) lookup {
	l := lookup{t, min(shown, len(t.Steps)), o.recursive}
	for _, step := range t.Steps {
		l.recursive = l.recursive && step.Kind != chord.TimedOut
	}
	return l
}

func (l lookup) finished() bool { return l.shown == len(l.Steps) }

// replied is true once the owner's own answer has gone back.
func (l lookup) replied() bool {
	return l.recursive && l.finished() && l.Verdict != chord.Dead && l.Answer != l.Origin
}

func stepStyle(step chord.Step) draw.Style {
	return [...]draw.Style{chord.Forwarded: draw.Info, chord.TimedOut: draw.Bad, chord.Delivered: draw.Good}[step.Kind]
}

// drawPath draws the messages: a chain and one reply, or a question from the origin to each node.
func (p picture) drawPath(l lookup) {
	at := func(id chord.ID) draw.Point { return p.trackOf(id).At(id.Turn()) }
	for i, step := range l.Steps[:l.shown] {
		style := stepStyle(step)
		if i < l.shown-1 && !l.finished() {
			style = style.Dim()
		}
		switch {
		case step.Kind == chord.TimedOut:
			p.Plotter.Dotted(at(l.Origin), at(step.To), style)
		case l.recursive:
			p.trackOf(step.From).Hop(step.From.Turn(), step.To.Turn(), style)
		default:
			p.Plotter.Line(at(l.Origin), at(step.To), style)
		}
	}
	if l.replied() {
		p.Plotter.Dotted(at(l.Answer), at(l.Origin), draw.Good)
	}
}

func (p picture) markPath(l lookup) {
	p.point(l.Origin, draw.Accent|draw.Bold, '◉', p.format(l.Origin))
	hops := 0
	for _, step := range l.Steps[:l.shown] {
		glyph := '○'
		switch step.Kind {
		case chord.TimedOut:
			glyph = goneGlyph
		case chord.Forwarded:
			hops++
			if hops <= 9 {
				glyph = rune('0' + hops)
			}
		}
		p.point(step.To, stepStyle(step)|draw.Bold, glyph, p.format(step.To))
	}
	if p.labelled {
		p.Label(l.Key.Turn(), draw.Warn|draw.Bold, "key "+p.format(l.Key))
	}
	p.Mark(l.Key.Turn(), draw.Warn|draw.Bold, '◆')
}

// drawLookup lists the steps that are shown, and explains the last of them.
func (s *snapshot) drawLookup(c draw.Canvas, l lookup) {
	type row struct {
		name string
		chord.Step
		style draw.Style
	}
	rows := []row{{"start", chord.Step{To: l.Origin}, draw.Accent}}
	for _, step := range l.Steps[:l.shown] {
		name := [...]string{"ask", "timeout", "confirm"}[step.Kind]
		if l.recursive {
			name = [...]string{"forward", "timeout", "deliver"}[step.Kind]
		}
		rows = append(rows, row{name, step, stepStyle(step)})
	}
	if l.replied() {
		rows = append(rows, row{"reply", chord.Step{Kind: chord.Delivered, To: l.Origin, Millis: l.Millis}, draw.Good})
	}
	text, style := s.explain(l)
	parts := c.Rows(max(min(len(l.Steps)+3, c.H-len(draw.Lines(text, c.W))), 0), draw.Flex(1))
	rows = rows[min(len(rows), max(0, len(rows)-parts[0].H+1)):]
	parts[0].Table(draw.Table{
		Columns: []draw.Column{{Title: "step", Width: 7}, {Title: "node", Right: true}, {Title: "ms", Right: true, Width: 5}, {Title: "to go", Grow: true}},
		Rows:    len(rows),
		Row: func(i int) []draw.Cell {
			r := rows[i]
			cells := []draw.Cell{{Text: r.name, Style: r.style}, {Text: s.format(r.To)}, {Text: draw.Fixed(r.Millis, 0), Style: draw.Muted}, {}}
			if r.Kind == chord.Forwarded {
				cells[3].Paint = func(c draw.Canvas) { c.Meter(r.style, chord.Share(r.To, l.Key)/chord.Share(l.Origin, l.Key)) }
			}
			return cells
		},
	})
	parts[1].Wrap(style, text)
}

func (s *snapshot) explain(l lookup) (string, draw.Style) {
	key := s.format(l.Key)
	switch {
	case l.finished() && l.Verdict == chord.Right:
		return fmt.Sprintf("Right: %s owns key %s. It took %s and %.0f ms.", s.format(l.Answer), key, draw.Plural(l.Hops, "hop"), l.Millis), draw.Good
	case l.finished() && l.Verdict == chord.Wrong:
		return fmt.Sprintf("Wrong: %s answered, but %s owns key %s.", s.format(l.Answer), s.format(l.TrueOwner), key), draw.Warn
	case l.finished():
		return fmt.Sprintf("Failed: the lookup found no way to %s, which owns key %s.", s.format(l.TrueOwner), key), draw.Bad
	case l.shown == 0:
		return fmt.Sprintf("%s wants the first node at or after %s. Press enter for each step.", s.format(l.Origin), key), draw.Plain
	}
	step, next := l.Steps[l.shown-1], "ORIGIN asks it."
	if l.recursive {
		next = "FROM passes the lookup on."
	}
	return strings.NewReplacer("FROM", s.format(step.From), "TO", s.format(step.To), "KEY", key, "ORIGIN", s.format(l.Origin)).Replace([...]string{
		chord.Forwarded: "Of the nodes that FROM knows before key KEY, TO is the closest. " + next,
		chord.TimedOut:  "TO does not answer, so FROM turns to its next best.",
		chord.Delivered: "FROM takes TO for the owner, but TO knows a predecessor closer to the key.",
	}[step.Kind]), draw.Plain
}

// drawDecider shows the tables from which the last step was chosen.
func (s *snapshot) drawDecider(c draw.Canvas, l lookup) {
	if l.shown == 0 {
		s.drawNode(c, &s.selected, nil)
		return
	}
	step := l.Steps[l.shown-1]
	s.drawNode(c, s.deciders[step.From], &step)
}
