package tui

import "peerscope/tui/draw"

// A Painting describes a frame that Paint drew.
type Painting struct {
	Theme draw.Theme
	// Complete is false while part of the screen waits for the simulation.
	Complete bool
	// Animated asks for another frame soon, even if nothing happens.
	Animated bool
	// Mouse asks the terminal for clicks and the wheel.
	Mouse bool
}

// Paint draws the present, for a caller that keeps the screen itself. Such a
// caller sends the model no window size, so that Update draws nothing and frames
// can be skipped for free.
func (m *Model) Paint(f *draw.Frame, width, height int) Painting {
	m.refresh()
	m.draw(f.Reset(width, height))
	m.watch()
	m.drawn = f
	return Painting{m.appearance.theme(), m.frame.Ready && m.hasSnapshots(), m.animated(f), !m.appearance.noMouse}
}

// animated reports whether a picture is still moving. A brisk run brings enough frames of its own.
func (m *Model) animated(f *draw.Frame) bool {
	brisk := m.frame.Running && m.frame.Speed >= 10 && (m.frame.Rate == 0 || m.frame.Rate > 7)
	return f.Moving() && !brisk
}
