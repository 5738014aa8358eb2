package tui

import (
	"slices"
	"sync"

	"peerscope/presets"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

// allPresets is parsed when first needed, and shared: clone one to change it.
var allPresets = sync.OnceValue(func() []*world.Scenario {
	var all []*world.Scenario
	for _, name := range presets.Names() {
		if s, err := presets.Get(name); err == nil {
			all = append(all, s)
		}
	}
	return all
})

func presetTable(list []*world.Scenario, cursor *draw.Cursor) draw.Table {
	return draw.Table{
		Columns: []draw.Column{{Width: 20}, {Right: true, Width: 9}, {Grow: true, Width: 24}}, Rows: len(list), Cursor: cursor,
		Row: func(i int) []draw.Cell {
			s := list[i]
			return []draw.Cell{{Text: s.Name, Style: draw.Bold}, {Text: draw.Plural(s.Peers, "peer"), Style: draw.Faint}, {Text: s.About, Style: draw.Muted}}
		},
	}
}

// chooser is the dialog that starts a preset, or this world with other protocols.
type chooser struct {
	m                *Model
	preset, protocol draw.Cursor
	onProtocols      bool
	chosen           []string
}

func (m *Model) newChooser() dialog {
	d := &chooser{m: m, chosen: slices.Clone(m.frame.Settings.Protocols)}
	d.preset.Index = max(slices.IndexFunc(allPresets(), func(s *world.Scenario) bool { return s.Name == m.frame.Settings.Name }), 0)
	return d
}

func (d *chooser) draw(c draw.Canvas) {
	list, specs := allPresets(), world.Specs()
	protocols := draw.Table{Columns: []draw.Column{{Grow: true}}, Rows: len(specs), Row: func(i int) []draw.Cell {
		if slices.Contains(d.chosen, specs[i].Name) {
			return []draw.Cell{{Text: "■ " + specs[i].Name, Style: draw.Good | draw.Bold}}
		}
		return []draw.Cell{{Text: "□ " + specs[i].Name, Style: draw.Muted}}
	}}
	name, about := list[d.preset.Index].Name, list[d.preset.Index].About
	indent := 2 // where the cursor's mark would be
	if d.onProtocols {
		name, about = specs[d.protocol.Index].Name, specs[d.protocol.Index].About
		protocols.Cursor, indent = &d.protocol, 0
	}
	inside := dialogBox(c, 140, max(len(list), len(specs))+5, "Start a new run", "")
	lists, detail := withDetail(inside, 2, name)
	detail.Wrap(draw.Plain, about)
	columns := lists.Cols(draw.Flex(1), 2, 17)
	if lists.W < 50 {
		columns = []draw.Canvas{lists, {}, {}}
		if d.onProtocols {
			slices.Reverse(columns)
		}
	}
	left, right := columns[0].Heading("Presets"), columns[2].Heading("Protocols")
	left.Table(presetTable(list, &d.preset))
	right = right.Sub(indent, 0, right.W-indent, right.H).Table(protocols)
	if d.onProtocols {
		left.Fade()
		right.Below(1).Wrap(draw.Muted, "enter starts this world again with the marked ones.")
	}
}

func (d *chooser) keys() []screen.Key {
	specs := world.Specs()
	keys := screen.CursorKeys(&d.preset, len(allPresets()), "preset")
	if d.onProtocols {
		keys = screen.CursorKeys(&d.protocol, len(specs), "protocol")
	}
	return append(keys,
		screen.Key{Names: "left right", Label: "list", Help: "Switch between presets and protocols", Off: len(specs) == 0,
			Do: screen.Do(func() { d.onProtocols = !d.onProtocols })},
		screen.Key{Names: "space", Label: "mark", Help: "Mark or unmark the protocol", Off: !d.onProtocols,
			Do: screen.Do(func() { d.mark(specs[d.protocol.Index].Name) })},
		screen.Key{Names: "enter", Label: "start", Help: "Start the preset, or this world with the marked protocols", Do: screen.Do(d.start)},
	)
}

func (d *chooser) mark(name string) {
	if i := slices.Index(d.chosen, name); i >= 0 {
		d.chosen = slices.Delete(d.chosen, i, i+1)
	} else {
		d.chosen = append(d.chosen, name)
	}
}

func (d *chooser) start() {
	s := allPresets()[d.preset.Index]
	change := "a new run of " + s.Name
	if d.onProtocols {
		s, change = d.m.viewer.Scenario(), "a new run with other protocols"
		s.Protocols = d.chosen
	}
	variants, err := s.Variants()
	if d.m.succeeded(err) && d.m.succeeded(d.m.load(change, variants...)) {
		if !d.onProtocols {
			d.m.viewer.Session().MarkSaved(s) // a preset can be had again
		}
		d.m.leaveLesson()
		d.m.closeDialog()
		d.m.showScreenFor(s)
	}
}

func (m *Model) load(change string, variants ...*world.Scenario) error {
	err := m.viewer.Load(change, variants...)
	if err == nil {
		m.Say("This is a new run. u goes back to the one before.")
	}
	return err
}

// showScreenFor leaves a screen that a new scenario would leave empty.
func (m *Model) showScreenFor(s *world.Scenario) {
	if needed := m.tabs[m.current].info().Protocol; needed != "" && !s.Runs(needed) {
		m.current = 0
	}
}

func (m *Model) addProtocol(name string) {
	s := m.viewer.Scenario()
	if !s.Runs(name) {
		s.Protocols = append(s.Protocols, name)
	}
	m.succeeded(m.load("a new run with "+name, s))
}
