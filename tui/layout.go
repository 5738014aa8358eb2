package tui

import (
	"fmt"
	"strconv"

	"peerscope/tui/draw"
)

// Below this size only the cycle and a notice are drawn.
const leastWidth, leastHeight = 30, 8

// draw lays out the window: a header, the tabs, the screen, a few lines of text and a footer of keys.
func (m *Model) draw(c draw.Canvas) {
	if c.W < leastWidth || c.H < leastHeight {
		m.drawTooSmall(c)
		return
	}
	if m.progress.lesson != nil {
		m.drawWithLesson(c)
		return
	}
	text, style, height := m.explanation(c)
	_, below := m.drawAround(c, max(height, m.messageHeight(c), 1))
	below = below.Inset(1, 0)
	if !m.drawMessage(below) && m.topDialog() == nil {
		below.Wrap(style, text)
	}
}

// drawWithLesson puts the lesson's card below the screen. A message lies over the foot of the screen, so that the card stays.
func (m *Model) drawWithLesson(c draw.Canvas) {
	card := m.cardLines(c.W - 2)
	body, below := m.drawAround(c, min(1+max(len(card), min(cardRows, c.H/6)), c.H-5))
	m.drawCard(below, card)
	foot := body.Below(body.H - m.messageHeight(c))
	foot.Clear()
	m.drawMessage(foot.Inset(1, 0))
}

// drawAround draws all but so many lines below the screen, and returns the places of both.
func (m *Model) drawAround(c draw.Canvas, lines int) (body, below draw.Canvas) {
	rows := c.Rows(1, 1, draw.Flex(1), lines, 1)
	m.drawHeader(rows[0])
	m.drawTabs(rows[1])
	m.drawBody(rows[2])
	m.drawFooter(rows[4].Inset(1, 0))
	return rows[2], rows[3]
}

func (m *Model) drawBody(c draw.Canvas) {
	switch {
	case m.frame.Err != nil:
		c.Pane("", "").Notice("The simulation failed", m.frame.Err.Error()+"\nPress u to undo the last change, or p to choose another.")
	case !m.started:
		c.Pane("", "").Notice("Building the world", draw.Plural(m.frame.Settings.Peers, "peer"))
	default:
		m.panes, m.zoomed = c.Zoomed(m.zoom, m.tabs[m.current].draw)
	}
	if dialog := m.topDialog(); dialog != nil {
		c.Fade()
		dialog.draw(c)
	}
}

// explanation returns the scenario's caption or else what the screen says of itself, and its lines in a window.
func (m *Model) explanation(window draw.Canvas) (text string, style draw.Style, height int) {
	about := m.tabs[m.current].info().About
	height = min(len(draw.Lines(about, window.W-2)), 2)
	if window.H < 20 {
		height = 1
	}
	caption := m.caption()
	if caption.text == "" {
		return about, draw.Muted, height
	}
	text = m.withScreenNames(caption.fill(caption.text))
	return text, draw.Plain | draw.Bold, max(height, min(len(draw.Lines(text, window.W-2)), window.H/4))
}

func (m *Model) drawTooSmall(c draw.Canvas) {
	c.Text(0, 0, draw.Bold, "cycle "+strconv.Itoa(m.frame.Cycle))
	if m.quitting != nil {
		c.Below(1).Wrap(draw.Warn, "Unsaved: s saves, d discards, esc stays.")
		return
	}
	c.Below(1).Wrap(draw.Muted, fmt.Sprintf("%dx%d is too small; %dx%d will do. q quits.", c.W, c.H, leastWidth, leastHeight))
}

// drawTabs gives up spaces, and then the other tabs' names, to fit.
func (m *Model) drawTabs(c draw.Canvas) {
	width := 0
	for _, t := range m.tabs {
		width += draw.Width(t.info().Name) + 3
	}
	pen, roomy := c.At(0, 0), width+len(m.tabs) <= c.W
	for i, t := range m.tabs {
		number, name := strconv.Itoa(i+1), t.info().Name
		switch {
		case width <= c.W:
			name = " " + name
		case width-len(m.tabs) <= c.W:
		case i == m.current:
			name = " " + name
		default:
			name = ""
		}
		pen.Rest().SetTarget(keyTarget(number))
		if i == m.current {
			pen = pen.Put((draw.Accent | draw.Bold).On(draw.Selected), " "+number+name+" ")
			continue
		}
		if roomy || i != m.current+1 {
			pen.X++
		}
		if m.runs(t.info().Protocol) {
			pen = pen.Put(draw.Accent, number).Put(draw.Muted, name)
		} else {
			pen = pen.Put(draw.Faint, number+name)
		}
		if roomy {
			pen.X++
		}
	}
	pen.Rest().SetTarget(nil)
}
