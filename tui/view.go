package tui

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

// A view is where someone looks, in terms that suit a window of any size.
type view struct {
	screen    string
	selection map[string]string // what it lacks is as the screen opens
	zoom      string
	variant   int
}

func (v view) equal(o view) bool {
	return v.screen == o.screen && v.zoom == o.zoom && v.variant == o.variant && maps.Equal(v.selection, o.selection)
}

func (m *Model) view() view {
	current := m.tabs[m.current]
	v := view{screen: current.info().Name, selection: map[string]string{}, variant: m.variant}
	for _, choice := range current.choices() {
		v.selection[choice.Name] = choice.Value
	}
	if m.zoomed > 0 {
		v.zoom = m.panes[m.zoomed-1]
	}
	return v
}

func (m *Model) applyView(v view) {
	if i, err := findScreen(m.tabs, v.screen); m.succeeded(err) {
		m.current, m.zoom, m.pendingSelection = i, draw.Zoom{Title: v.zoom}, v.selection
		m.variant = min(v.variant, len(m.frame.Variants)-1)
		m.applySelection()
	}
}

func findScreen(tabs []tab, name string) (int, error) {
	var names []string
	for i, t := range tabs {
		if strings.EqualFold(t.info().Name, name) {
			return i, nil
		}
		names = append(names, strings.ToLower(t.info().Name))
	}
	return 0, tomlfile.Unknown("screen", name, names)
}

// applySelection is repeated until the snapshot answers the selection, since one
// choice may name what only the snapshot of another holds.
func (m *Model) applySelection() {
	if m.pendingSelection == nil {
		return
	}
	settled := m.frame.Ready && !m.frame.Behind && m.frame.Target == m.frame.Cycle && m.hasSnapshots()
	err := choose(m.tabs[m.current].choices(), m.pendingSelection)
	if settled && m.hasSnapshots() {
		m.pendingSelection = nil
		if !m.following() { // a presenter's row may be gone by now
			m.succeeded(err)
		}
	}
}

// choose sets each choice from a selection.
func choose(choices []screen.Choice, selection map[string]string) error {
	var names []string
	var refusals []error
	for _, choice := range choices {
		names, refusals = append(names, choice.Name), append(refusals, choice.Set(selection[choice.Name]))
	}
	for _, name := range slices.Sorted(maps.Keys(selection)) {
		if len(names) == 0 {
			return errors.New("select: this screen has nothing to select")
		}
		if !slices.Contains(names, name) {
			return fmt.Errorf("select: %w", tomlfile.Unknown("key", name, names))
		}
	}
	if err := errors.Join(refusals...); err != nil {
		return fmt.Errorf("select: %w", err)
	}
	return nil
}

func (t *screenTab) choices() []screen.Choice {
	if _, failed := t.snapshot.(error); failed {
		return t.instance.Choices(nil)
	}
	return t.instance.Choices(t.snapshot)
}

func (*overview) choices() []screen.Choice { return nil }

func (t *compare) choices() []screen.Choice { return metricChoice(&t.cursor, t.metrics()) }

func (t *metricsTab) choices() []screen.Choice { return metricChoice(&t.cursor, t.metrics()) }

func metricChoice(cursor *draw.Cursor, metrics []world.Metric) []screen.Choice {
	return []screen.Choice{screen.RowByName("metric", "The name of the charted metric.", cursor, metrics, func(m world.Metric) string { return m.Name })}
}

// zoomNext enlarges one pane after another, and then shows them all again.
func (m *Model) zoomNext() {
	m.stopFollowing()
	m.zoom = draw.Zoom{Nth: (m.zoomed + 1) % (len(m.panes) + 1)}
	m.zoomed = m.zoom.Nth
}

func (m *Model) unzoom() {
	m.stopFollowing()
	m.zoom = draw.Zoom{}
}
