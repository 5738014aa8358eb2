package tui

import (
	"errors"
	"reflect"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

// A dialog lies over the screen and takes the place of its keys.
type dialog interface {
	draw(c draw.Canvas)
	keys() []screen.Key
}

// toggleDialog opens a dialog, or closes it if one of its kind is open.
func (m *Model) toggleDialog(d dialog) {
	if reflect.TypeOf(m.dialog) == reflect.TypeOf(d) {
		d = nil
	}
	m.dialog = d
}

func (m *Model) topDialog() dialog {
	if m.quitting != nil {
		return m.quitting
	}
	return m.dialog
}

func (m *Model) closeDialog() { m.dialog = nil }

// dialogBox clears and frames the middle of c, and returns the inside, at most w by h.
func dialogBox(c draw.Canvas, w, h int, title, note string) draw.Canvas {
	margin := 0
	if c.W >= w+6 && c.H >= h+4 {
		margin = 1
	}
	c = c.Middle(w+4+2*margin, h+2+2*margin)
	c.Clear()
	return c.FocusedPane(title, note).Inset(margin, margin)
}

// withDetail splits a dialog into a list and, under a heading, a few lines on its selected row.
func withDetail(c draw.Canvas, lines int, heading string) (list, detail draw.Canvas) {
	if c.H < 2*(lines+1) {
		return c, draw.Canvas{}
	}
	parts := c.Rows(draw.Flex(1), lines+1)
	return parts[0], parts[1].Heading(heading)
}

// disruptions is the dialog that offers the world's events.
type disruptions struct {
	m      *Model
	cursor draw.Cursor
}

var disruptionMenu = []struct {
	event world.Event
	what  string
}{
	{world.Event{Do: "replace", Fraction: 0.5}, "Crash some peers and add as many newcomers"},
	{world.Event{Do: "kill", Fraction: 0.3}, "Crash some peers"},
	{world.Event{Do: "leave", Fraction: 0.3}, "Let some peers leave gracefully"},
	{world.Event{Do: "join", Fraction: 0.5}, "Add a share of the starting population"},
	{world.Event{Do: "attack", Fraction: 0.5}, "Crash superpeers, the best linked first"},
	{world.Event{Do: "partition", Fraction: 0.5}, "Cut some peers off from the rest"},
	{world.Event{Do: "isolate", Fraction: 0.1}, "Cut some peers off from everyone"},
	{world.Event{Do: "heal"}, "End every partition and isolation"},
}

func (d *disruptions) draw(c draw.Canvas) {
	dialogBox(c, 60, len(disruptionMenu), "Disrupt", "").Table(draw.Table{
		Columns: []draw.Column{{}, {Grow: true}}, Rows: len(disruptionMenu), Cursor: &d.cursor,
		Row: func(i int) []draw.Cell {
			return []draw.Cell{{Text: disruptionMenu[i].event.Do, Style: draw.Bold}, {Text: disruptionMenu[i].what, Style: draw.Muted}}
		},
	})
}

func (d *disruptions) keys() []screen.Key {
	return append(screen.CursorKeys(&d.cursor, len(disruptionMenu), "disruption"),
		screen.Key{Names: "enter", Label: "do it", Help: "Ask for its size, then do it", Do: do(d.choose)})
}

func (d *disruptions) choose() {
	e := disruptionMenu[d.cursor.Index].event
	d.m.closeDialog()
	if e.Fraction == 0 {
		d.m.Send(e)
		return
	}
	d.m.Ask("Share to "+e.Do, draw.Percent(e.Fraction), func(text string) (err error) {
		if e.Fraction, err = parseNumber(text); err != nil || e.Fraction <= 0 || e.Fraction > 1 {
			return errors.New("type a share above 0 and up to 1, such as 0.25 or 25%")
		}
		return d.m.send(e)
	})
}
