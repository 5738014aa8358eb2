package servers

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/vservers"
)

var outcomeStyles = [...]draw.Style{vservers.Sent: draw.Good, vservers.Held: draw.Warn, vservers.Refused: draw.Muted, vservers.Offered: draw.Info}

// quantileCache saves solving for the quantile of every visible row in every
// frame. It compares whole decisions, because a rewound run reuses serials.
type quantileCache [64]struct {
	of    vservers.Decision
	value float64
}

func (q *quantileCache) get(d vservers.Decision) float64 {
	entry := &q[d.Serial%len(q)]
	if entry.of != d {
		entry.of, entry.value = d, d.Edge.RoughQuantile(shownBeta(d))
	}
	return entry.value
}

// shownBeta is the decision's beta or, with the rule off, the paper's.
func shownBeta(d vservers.Decision) float64 { return cmp.Or(d.Beta, 0.9) }

func seconds(t float64) string {
	switch {
	case t >= 48*3600:
		return "days"
	case t >= 3600:
		return draw.Fixed(t/3600, 1) + "h"
	case t > 0 && t < 0.95:
		return draw.Fixed(1000*t, 0) + "ms"
	case t < 10 && t != math.Trunc(t):
		return draw.Fixed(t, 1) + "s"
	}
	return draw.Fixed(t, 0) + "s"
}

func (v *view) drawLog(c draw.Canvas, s *snapshot, log []vservers.Decision) {
	title, note := "Decisions", draw.Count(s.inFlight)+" in flight"
	if v.onlyHeld {
		title = "Held decisions"
	}
	var cursor *draw.Cursor
	if v.frozen != nil {
		cursor, note = &v.cursor, "frozen: esc follows"
	}
	c = c.FocusedPane(title, note)
	if len(log) == 0 {
		c.Notice("None lately", "A decision takes an overloaded peer and an underloaded one. > raises the load.")
		return
	}
	c.Table(draw.Table{
		Rows: len(log), Cursor: cursor, Gap: 1 + c.W/72,
		Columns: []draw.Column{
			{Title: "cycle", Right: true}, {Title: "over", Right: true}, {Title: "under", Right: true},
			{Title: "takes", Right: true}, {Title: "safe for", Right: true}, {Title: "result", Width: 7},
			{Title: "from", Width: 5}, {Title: "to", Width: 5}, {Title: "report", Right: true},
		},
		Row: func(i int) []draw.Cell {
			d := log[i]
			return []draw.Cell{
				{Text: fmt.Sprint(d.Cycle), Style: draw.Muted},
				{Text: draw.Count(d.Edge.Sender.Steps)}, {Text: draw.Count(d.Edge.Receiver.Steps)},
				{Text: seconds(d.Seconds)}, {Text: seconds(v.quantiles.get(d))},
				{Text: d.Outcome.String(), Style: outcomeStyles[d.Outcome]},
				{Text: d.From.String()}, {Text: d.To.String()}, {Text: seconds(d.Age) + " old", Style: draw.Muted},
			}
		},
	})
}

// drawEdge charts a decision's edge on c, and explains it on another canvas.
func (v *view) drawEdge(c, explanation draw.Canvas, log []vservers.Decision) {
	const title = "Edge survival"
	if len(log) == 0 {
		c.Pane(title, "")
		return
	}
	d := log[v.cursor.Index]
	if v.frozen == nil {
		// The newest changes too fast to read, and the held ones teach the most.
		d = log[max(0, slices.IndexFunc(log, func(d vservers.Decision) bool { return d.Outcome == vservers.Held }))]
	}
	takes, quantile := d.Seconds, v.quantiles.get(d)
	survival := d.Edge.Survival(takes)
	c = c.Pane(title, fmt.Sprintf("%v at %d", d.Outcome, d.Cycle))
	explanation.Wrap(draw.Plain, explain(d, survival))
	span := 4 * takes
	if !math.IsInf(quantile, 1) {
		span = 4 * max(takes, quantile)
	}
	c.Chart(draw.Chart{
		Series: []draw.Series{{Values: d.Edge.Curve(span, 48), Style: draw.Accent}},
		To:     span, Max: 1, Fine: true, Unit: "secs", FormatY: draw.Percent,
		Events: []draw.Mark{{At: takes, Label: "transfer", Style: outcomeStyles[d.Outcome]}},
		Levels: []draw.Mark{{At: shownBeta(d), Label: "beta"}},
	})
}

// longestExplanation reserves the rows for explain, so that the panes above keep their size.
var longestExplanation = strings.Repeat("word ", 29)

func explain(d vservers.Decision, survival float64) string {
	verdict := fmt.Sprintf("at least beta %g, so it is sent", d.Beta)
	switch {
	case d.Outcome == vservers.Held:
		verdict = fmt.Sprintf("below beta %g, so it is held", d.Beta)
	case d.Outcome == vservers.Refused:
		verdict = "but the receiver was busy or silent"
	case d.Beta == 0:
		verdict = "but the rule is off"
	}
	return fmt.Sprintf("%v is %s over, %v is %d under. The chance that both stay so for %s is %s, %s.",
		d.From, draw.Plural(d.Edge.Sender.Steps, "object"), d.To, d.Edge.Receiver.Steps, seconds(d.Seconds), draw.Percent(survival), verdict)
}
