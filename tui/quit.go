package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

func (m *Model) quit() {
	if own := m.privateViewer(); own != nil {
		runs, complete := own.Session().Unsaved()
		if len(runs) > 0 || !complete {
			m.quitting = &quitQuestion{m: m, runs: runs}
			return
		}
	}
	m.addCommand(tea.Quit)
}

func (m *Model) saveAndQuit() {
	if m.quitting == nil {
		return // the user has chosen to stay after all
	}
	for _, run := range m.Unsaved() {
		if _, err := m.options.Save(FileName(run), run.TOML()); !m.succeeded(err) {
			return
		}
		m.privateViewer().Session().MarkSaved(run)
	}
	m.addCommand(tea.Quit)
}

// quitQuestion is the dialog that stands between q and the loss of changes. No other key works meanwhile.
type quitQuestion struct {
	m       *Model
	runs    []*world.Scenario
	discard bool
}

func (q *quitQuestion) draw(c draw.Canvas) {
	const mostListed = 5
	var lines []string
	for _, run := range q.runs[max(len(q.runs)-mostListed, 0):] {
		lines = append(lines, fmt.Sprintf("%s, up to cycle %s", draw.Shorten(run.Name, 28), draw.Count(run.Cycles)))
	}
	title := "A run has unsaved changes"
	switch {
	case len(q.runs) > 1:
		title = fmt.Sprintf("%d runs have unsaved changes", len(q.runs))
	case q.m.viewer != q.m.privateViewer():
		title = "Your private copy has unsaved changes"
	}
	keys := q.keys()
	inside := dialogBox(c, 48, len(lines)+1+len(keys), title, "")
	if inside.H > len(lines)+len(keys) {
		for y, line := range lines {
			inside.Text(0, y, draw.Muted, line)
		}
		inside = inside.Below(len(lines) + 1)
	}
	for y, key := range keys {
		inside.Text(0, y, draw.Info|draw.Bold, strings.Fields(key.Names)[0])
		inside.Text(5, y, draw.Plain, key.Help)
	}
}

func (q *quitQuestion) keys() []screen.Key {
	m := q.m
	return []screen.Key{
		{Names: "s enter", Label: "save", Help: "Save and quit", Do: screen.Do(func() {
			_ = m.privateViewer().Run(false) // ends a long jump
			m.requestRun(m.privateViewer(), func(*world.Scenario) tea.Msg { return settledMsg{} })
		})},
		{Names: "d", Label: "discard", Help: "Discard and quit", Do: screen.Do(func() {
			q.discard = true
			m.addCommand(tea.Quit)
		})},
		{Names: "esc", Label: "stay", Help: "Stay", Do: screen.Do(func() { m.quitting = nil })},
	}
}
