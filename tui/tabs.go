package tui

import (
	"fmt"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/tui/screens/messages"
)

// A tab is a screen as the model drives it.
type tab interface {
	info() screen.Info
	requests() []live.Request
	// update takes the tab's snapshots from the model's frame.
	update()
	draw(c draw.Canvas)
	keys() []screen.Key
	choices() []screen.Choice
}

func newTabs(m *Model, protocols []screen.Screen) []tab {
	tabs := []tab{newOverview(m, protocols)}
	for _, s := range protocols {
		tabs = append(tabs, newScreenTab(m, s))
	}
	return append(tabs, &compare{m: m}, &metricsTab{measuredTab: measuredTab{m: m}}, newScreenTab(m, messages.Screen))
}

// A screenTab shows a screen.Screen, or an Overview pane.
type screenTab struct {
	m        *Model
	about    screen.Info
	instance screen.Instance
	// snapshot is the last one taken. It stands in while a new query is unanswered.
	snapshot any
}

func newScreenTab(m *Model, s screen.Screen) *screenTab {
	return &screenTab{m: m, about: s.Info(), instance: s.Open()}
}

func (t *screenTab) info() screen.Info {
	info := t.about
	info.About = t.instance.About()
	return info
}

func (t *screenTab) request() live.Request {
	return live.Request{Probe: t.instance.Probe(), Variant: t.m.variant}
}

func (t *screenTab) requests() []live.Request {
	if !t.m.runs(t.about.Protocol) {
		return nil
	}
	return []live.Request{t.request()}
}

func (t *screenTab) update() {
	if snapshot, taken := t.m.frame.Snapshots[t.request()]; taken || !t.m.runs(t.about.Protocol) {
		t.snapshot = snapshot
	}
}

func (t *screenTab) draw(c draw.Canvas) {
	switch snapshot := t.snapshot.(type) {
	case error:
		c.Pane(t.about.Name, "").Notice("This screen failed", snapshot.Error())
	case nil:
		inside := c.Pane(t.about.Name, "")
		if name := t.about.Protocol; !t.m.runs(name) {
			inside.Notice(name+" is not running",
				fmt.Sprintf("Press enter to start this world again with %s in it, or p to choose a preset.", name))
		}
	default:
		t.instance.Draw(c, snapshot)
	}
}

func (t *screenTab) keys() []screen.Key {
	if name := t.about.Protocol; !t.m.runs(name) {
		return []screen.Key{{Names: "enter", Changes: true, Label: "turn on", Help: "Start again with " + name + " running too",
			Do: func(screen.UI, int) { t.m.addProtocol(name) }}}
	}
	if _, failed := t.snapshot.(error); failed || t.snapshot == nil {
		return screen.Disabled(true, t.instance.Keys(nil)...)
	}
	return t.instance.Keys(t.snapshot)
}

// runs reports whether the variant on show has a protocol. It always has "".
func (m *Model) runs(protocol string) bool {
	return protocol == "" || m.frame.Variants[m.variant].Runs(protocol)
}

// tracingTab returns the screen whose messages N and B step through: the one on show or, if that has none, Messages.
func (m *Model) tracingTab() *screenTab {
	if t, ok := m.tabs[m.current].(*screenTab); ok && m.runs(t.about.Protocol) {
		if _, traces := t.request().Probe.(live.Tracer); traces {
			return t
		}
	}
	return m.tabs[len(m.tabs)-1].(*screenTab)
}

// showsMessages reports whether the screen on show has messages of its own.
func (m *Model) showsMessages() bool { return m.tracingTab() == m.tabs[m.current] }
