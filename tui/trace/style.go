package trace

import (
	"strings"

	"peerscope/tui/draw"
	"peerscope/world/node"
)

// Style colours a message by its kind, a reply as its request, and any that died alike.
func Style(r *node.Record) draw.Style {
	switch {
	case Died(r):
		return draw.Bad
	case r.Kind == node.Timer:
		return draw.Warn
	}
	first, _, _ := strings.Cut(r.Kind, " ")
	hash := 0
	for _, letter := range first {
		hash = hash*185%1009 + int(letter)
	}
	return hues[hash%len(hues)]
}

// hues leaves out those that could be taken for a death.
var hues = [...]draw.Style{draw.Hue(0), draw.Hue(1), draw.Hue(2), draw.Hue(4), draw.Hue(5), draw.Hue(6), draw.Hue(9)}

// DrawSentence writes a message's sentence and its effect, and returns the canvas below.
func (l *Log) DrawSentence(c draw.Canvas, r *node.Record) draw.Canvas {
	style := draw.Plain
	if Died(r) {
		style = draw.Bad
	}
	c = c.Wrap(style, l.Sentence(r))
	if effect := l.Effect(r); effect != "" {
		c = c.Wrap(draw.Good|draw.Bold, effect)
	}
	return c
}
