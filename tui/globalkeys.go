package tui

import (
	"slices"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

func (m *Model) globalKeys() []screen.Key {
	return slices.Concat(m.timeKeys(), m.worldKeys(), m.viewKeys())
}

func (m *Model) timeKeys() []screen.Key {
	moving, label := m.frame.Running || m.frame.Target != m.frame.Cycle, "run"
	if moving {
		label = "pause"
	}
	byMessage := ""
	if m.showsMessages() {
		byMessage = "message"
	}
	step := func(cycles int) func(screen.UI, int) { return screen.Do(func() { m.succeeded(m.viewer.Step(cycles)) }) }
	return []screen.Key{
		{Names: "space", Label: label, Help: "Run or pause", Do: screen.Do(func() { m.succeeded(m.viewer.Run(!moving)) })},
		{Names: "n", Label: "step", Help: "Step one cycle", Do: step(1)},
		{Names: "b", Label: "back", Help: "Step back; a change made there starts a new future", Do: step(-1)},
		{Names: "N B", Label: byMessage, Help: "Step one message on or back, of those that the screen shows", Do: m.stepMessage},
		{Names: "g", Help: "Go to a cycle, or +N or -N from here", Do: screen.Do(m.askCycle)},
		{Names: "- +", Label: "speed", Help: "Slower or faster; below one cycle a second, messages are seen to travel", Do: m.changeSpeed},
		{Names: "w", Help: "Pause when a metric crosses a value", Do: screen.Do(func() { m.askAlarm("") })},
		{Names: "ctrl+r", Help: "Start again from the beginning",
			Do: screen.Do(func() { m.succeeded(m.load("starting again", m.frame.Variants...)) })},
	}
}

func (m *Model) worldKeys() []screen.Key {
	return []screen.Key{
		{Names: "c C", Label: "churn", Help: "Less or more churn", Do: m.changeChurn},
		{Names: "< >", Label: "load", Help: "Less or more load", Do: m.changeLoad},
		{Names: "x", Label: "disrupt", Help: "Disrupt: replace half the peers", Do: screen.Do(m.replaceHalf)},
		{Names: "X", Help: "Choose a disruption: crash, attack, partition, heal", Do: m.opens("X", m.disruptionMenu)},
		{Names: "p", Label: "presets", Help: "Choose protocols and presets", Do: m.opens("p", m.newChooser)},
		{Names: "o", Label: "settings", Help: "Change any setting", Do: m.opens("o", m.newSettings)},
		{Names: "u", Label: "undo", Help: "Undo the last change, new start or rival", Do: screen.Do(func() { m.succeeded(m.viewer.Undo()) })},
		{Names: "U", Help: "Redo what was undone", Do: screen.Do(func() { m.succeeded(m.viewer.Redo()) })},
		{Names: "s", Label: "save", Help: "Save the run as a scenario file", Do: screen.Do(m.save)},
	}
}

func (m *Model) viewKeys() []screen.Key {
	show := func(i int) {
		m.stopFollowing()
		m.current, m.dialog, m.zoom = (i+len(m.tabs))%len(m.tabs), nil, draw.Zoom{}
	}
	fork := "fork"
	if m.viewer != m.joined {
		fork = "rejoin"
	}
	return []screen.Key{
		{Names: digits[:2*min(len(m.tabs), 9)-1], Help: "Show that screen", Do: func(_ screen.UI, which int) { show(which) }},
		{Names: "tab shift+tab", Help: "Next or previous screen", Do: func(_ screen.UI, which int) { show(m.current - screen.Sign(which)) }},
		{Names: "z", Label: "zoom", Help: "Let one pane after another fill the screen",
			Off: m.dialog != nil || len(m.panes) < 2 && m.zoomed == 0, Do: screen.Do(m.zoomNext)},
		{Names: "esc", Label: "all panes", Help: "Show all panes again", Off: m.zoomed == 0, Do: screen.Do(m.unzoom)},
		{Names: "T", Label: "lessons", Help: "Take the tour or a lesson, or leave one", Do: m.opens("T", func() dialog { return m.lessonMenu(0) })},
		{Names: "f", Label: "follow", Help: "In a classroom, follow the presenter's screen again",
			Off: !m.strayed || m.viewer != m.joined, Do: screen.Do(m.followAgain)},
		{Names: "F", Label: fork, Help: "In a classroom, go to your private copy, or back", Off: m.options.Fork == nil, Do: screen.Do(m.toggleFork)},
		{Names: "ctrl+f", Help: "Copy the class's run afresh", Off: m.options.Fork == nil, Do: screen.Do(m.copyAfresh)},
		{Names: "ctrl+t", Help: "Swap light and dark colours", Do: screen.Do(m.appearance.swapLightAndDark)},
		{Names: "ctrl+p", Help: "Draw plainly, without braille, or not", Do: screen.Do(func() { m.appearance.plain = !m.appearance.plain })},
		{Names: "ctrl+o", Help: "Turn the mouse off or on", Do: screen.Do(m.toggleMouse)},
		{Names: "?", Label: "help", Help: "Explain the screen's words, and list the keys", Do: m.opens("?", func() dialog { return &help{m: m} })},
		{Names: "q", Label: "quit", Help: "Quit, asking first if changes are unsaved", Do: screen.Do(m.quit)},
	}
}

const digits = "1 2 3 4 5 6 7 8 9"
