package tui

import (
	"fmt"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screens"
	"peerscope/world"
	"peerscope/world/scenario"
)

// modelWithoutSession knows only a scene's screens.
func modelWithoutSession(scene scenario.Scene) *Model {
	m := &Model{}
	m.frame.Variants = scene.Variants
	m.tabs = newTabs(m, screens.All())
	return m
}

// CheckScene says why a scene's screen could not be shown as it asks, on a world.
func CheckScene(scene scenario.Scene, w *world.World) error {
	m := modelWithoutSession(scene)
	i, err := findScreen(m.tabs, scene.Screen)
	if err != nil {
		return err
	}
	shown := m.tabs[i]
	if needed := shown.info().Protocol; !m.runs(needed) {
		return fmt.Errorf("the %s screen needs %s among the protocols", shown.info().Name, needed)
	}
	m.frame.Settings, m.frame.Snapshots = w.Settings(), map[live.Request]any{}
	for range 3 { // as applySelection does, until the snapshot answers the selection
		for _, request := range shown.requests() {
			m.frame.Snapshots[request] = request.Probe.Capture(w)
		}
		shown.update()
		err = choose(shown.choices(), scene.Selection)
	}
	if err != nil || scene.Zoom == "" {
		return err
	}
	return checkZoom(shown, scene.Zoom)
}

// checkZoom refuses a title that the screen shows neither in a small window nor in a large one.
func checkZoom(shown tab, title string) error {
	var titles []string
	for _, size := range [...][2]int{{80, 16}, {160, 40}} {
		panes, nth := new(draw.Frame).Reset(size[0], size[1]).Zoomed(draw.Zoom{Title: title}, shown.draw)
		if nth > 0 {
			return nil
		}
		titles = panes
	}
	return fmt.Errorf("zoom: no pane has %q in its title; the %s screen has %s", title, shown.info().Name, strings.Join(titles, "; "))
}
