package tui

import "peerscope/tui/draw"

// Paint draws the present on c, for a caller that keeps the screen itself. Such
// a caller sends the model no window size, so that Update draws nothing and
// frames can be skipped for free. Paint reports whether the picture is whole,
// or still waits for the simulation.
func (m *Model) Paint(c draw.Canvas) (theme draw.Theme, whole bool) {
	m.refresh()
	m.draw(c)
	m.watch()
	whole = m.frame.Ready
	for _, request := range m.tabs[m.current].requests() {
		_, taken := m.frame.Snapshots[request]
		whole = whole && taken
	}
	return m.look.theme(), whole
}
