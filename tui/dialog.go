package tui

import (
	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// A dialog lies over the screen and takes the place of its keys.
type dialog interface {
	draw(c draw.Canvas)
	keys() []screen.Key
}

// opens returns the work of a key that opens a dialog, or closes it if that key has opened it.
func (m *Model) opens(name string, open func() dialog) func(screen.UI, int) {
	return screen.Do(func() {
		if m.dialog != nil && m.dialogKey == name {
			m.closeDialog()
		} else {
			m.dialog, m.dialogKey = open(), name
		}
	})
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
