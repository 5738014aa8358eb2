package tui

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"peerscope/internal/tomlfile"
	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
)

// aliases apply to keys that nothing else takes.
var aliases = map[string]string{"h": "left", "j": "down", "k": "up", "l": "right", "L": ">", "=": "+", "_": "-"}

// cyrillic serves terminals that do not say which Latin letter shares the key.
var cyrillic = map[string]string{"ctrl+с": "ctrl+c", "ctrl+я": "ctrl+z"}

// keyName goes by a key's place on the keyboard only if its letter is not Latin.
func keyName(key tea.KeyPressMsg) string {
	if key.Code < unicode.MaxASCII {
		key.BaseCode = 0
	}
	return cmp.Or(cyrillic[key.String()], key.String())
}

func (m *Model) press(name, text string) {
	switch {
	case name == "ctrl+c":
		m.addCommand(tea.Quit) // whoever runs the model keeps what is unsaved
	case name == "ctrl+z":
		m.suspend()
	case m.quitting != nil:
		m.dispatch(m.quitting.keys(), name)
	case m.prompt != nil:
		m.editPrompt(name, text)
	default:
		m.message.text = ""
		_ = m.handleKey(name) || m.handleKey(aliases[name])
	}
}

// handleKey gives a key to the lesson, the screen or the whole interface, and reports whether one took it.
func (m *Model) handleKey(name string) bool {
	if m.dispatch(m.lessonKeys(), name) {
		return true
	}
	if key, which, found := findKey(m.localKeys(), name); found {
		m.useLocalKey(key, which)
		return true
	}
	return m.dispatch(m.globalKeys(), name)
}

func (m *Model) useLocalKey(key screen.Key, which int) {
	if m.dialog == nil && !key.Changes {
		m.stopFollowing()
	}
	key.Do(m, which)
}

func (m *Model) suspend() {
	if m.options.Suspend == nil {
		m.Say("There is no shell here to go back to. q quits, and u undoes.")
		return
	}
	m.addCommand(m.options.Suspend)
}

func (m *Model) dispatch(keys []screen.Key, name string) bool {
	key, which, found := findKey(keys, name)
	if found {
		key.Do(m, which)
	}
	return found
}

func findKey(keys []screen.Key, name string) (key screen.Key, which int, found bool) {
	for _, key := range keys {
		if which := slices.Index(strings.Fields(key.Names), name); which >= 0 && !key.Off {
			return key, which, true
		}
	}
	return key, 0, false
}

func hasKey(keys []screen.Key, name string) bool {
	_, _, found := findKey(keys, name)
	return found
}

// localKeys returns those of the open dialog or, without one, of the screen.
func (m *Model) localKeys() []screen.Key {
	if m.quitting != nil {
		return m.quitting.keys()
	}
	if m.dialog == nil {
		return m.withFind(m.tabs[m.current].keys())
	}
	return append(m.withFind(m.dialog.keys()), screen.Key{Names: "esc", Label: "close", Help: "Close this", Do: do(m.closeDialog)})
}

func do(action func()) func(screen.UI, int) { return func(screen.UI, int) { action() } }

func (m *Model) globalKeys() []screen.Key {
	return slices.Concat(m.timeKeys(), m.worldKeys(), m.viewKeys())
}

func (m *Model) timeKeys() []screen.Key {
	moving, label := m.frame.Running || m.frame.Target != m.frame.Cycle, "run"
	if moving {
		label = "pause"
	}
	byMessage := ""
	if m.tracingTab() == m.tabs[m.current] {
		byMessage = "message"
	}
	step := func(cycles int) func(screen.UI, int) { return do(func() { m.succeeded(m.viewer.Step(cycles)) }) }
	return []screen.Key{
		{Names: "space", Label: label, Help: "Run or pause", Do: do(func() { m.succeeded(m.viewer.Run(!moving)) })},
		{Names: "n", Label: "step", Help: "Step one cycle", Do: step(1)},
		{Names: "b", Label: "back", Help: "Step back; a change made there starts a new future", Do: step(-1)},
		{Names: "N B", Label: byMessage, Help: "Step one message on or back, of those that the screen shows", Do: m.stepMessage},
		{Names: "g", Help: "Go to a cycle, or +N or -N from here", Do: do(m.askCycle)},
		{Names: "- +", Label: "speed", Help: "Slower or faster; below one cycle a second, messages are seen to travel", Do: m.changeSpeed},
		{Names: "w", Help: "Pause when a metric crosses a value", Do: do(func() { m.askAlarm("") })},
		{Names: "ctrl+r", Help: "Start again from the beginning", Do: do(func() { m.succeeded(m.load("starting again", m.frame.Variants...)) })},
	}
}

func (m *Model) worldKeys() []screen.Key {
	return []screen.Key{
		{Names: "c C", Label: "churn", Help: "Less or more churn", Do: m.changeChurn},
		{Names: "< >", Label: "load", Help: "Less or more load", Do: m.changeLoad},
		{Names: "x", Label: "disrupt", Help: "Disrupt: replace half the peers", Do: do(m.disrupt)},
		{Names: "X", Help: "Choose a disruption: crash, attack, partition, heal", Do: do(func() { m.toggleDialog(&disruptions{m: m}) })},
		{Names: "p", Label: "presets", Help: "Choose protocols and presets", Do: do(func() { m.toggleDialog(newChooser(m)) })},
		{Names: "o", Label: "settings", Help: "Change any setting", Do: do(func() { m.toggleDialog(newSettings(m)) })},
		{Names: "u", Label: "undo", Help: "Undo the last change, new start or rival", Do: do(func() { m.succeeded(m.viewer.Undo()) })},
		{Names: "U", Help: "Redo what was undone", Do: do(func() { m.succeeded(m.viewer.Redo()) })},
		{Names: "s", Label: "save", Help: "Save the run as a scenario file", Do: do(m.save)},
	}
}

func (m *Model) viewKeys() []screen.Key {
	show := func(i int) {
		m.stopFollowing()
		m.current, m.dialog, m.zoom = (i+len(m.tabs))%len(m.tabs), nil, draw.Zoom{}
	}
	fork := "fork"
	if m.viewer != m.shared {
		fork = "rejoin"
	}
	return []screen.Key{
		{Names: digits[:2*min(len(m.tabs), 9)-1], Help: "Show that screen", Do: func(_ screen.UI, which int) { show(which) }},
		{Names: "tab shift+tab", Help: "Next or previous screen", Do: func(_ screen.UI, which int) { show(m.current - screen.Sign(which)) }},
		{Names: "z", Label: "zoom", Help: "Let one pane after another fill the screen", Off: m.dialog != nil || len(m.panes) < 2 && m.zoomed == 0, Do: do(m.zoomNext)},
		{Names: "esc", Label: "all panes", Help: "Show all panes again", Off: m.zoomed == 0, Do: do(m.unzoom)},
		{Names: "T", Label: "lessons", Help: "Take the tour or a lesson, or leave one", Do: do(func() { m.toggleDialog(&lessonList{m: m}) })},
		{Names: "f", Label: "follow", Help: "In a classroom, follow the presenter's screen again", Off: !m.strayed || m.viewer != m.shared, Do: do(m.followAgain)},
		{Names: "F", Label: fork, Help: "In a classroom, go to your private copy, or back", Off: m.options.Fork == nil, Do: do(m.toggleFork)},
		{Names: "ctrl+f", Help: "Copy the class's run afresh", Off: m.options.Fork == nil, Do: do(m.copyAfresh)},
		{Names: "ctrl+t", Help: "Swap light and dark colours", Do: do(m.appearance.swapLightAndDark)},
		{Names: "ctrl+p", Help: "Draw plainly, without braille, or not", Do: do(func() { m.appearance.plain = !m.appearance.plain })},
		{Names: "ctrl+o", Help: "Turn the mouse off or on", Do: do(m.toggleMouse)},
		{Names: "?", Label: "help", Help: "Explain the screen's words, and list the keys", Do: do(func() { m.toggleDialog(&help{m: m}) })},
		{Names: "q", Label: "quit", Help: "Quit, asking first if changes are unsaved", Do: do(m.quit)},
	}
}

const digits = "1 2 3 4 5 6 7 8 9"

var (
	speeds = []float64{live.Slowest, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, live.Unlimited}
	churns = []float64{0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1}
)

// neighbour returns the step below v, if which is 0, or above it, and stops at the ends.
func neighbour(steps []float64, v float64, which int) float64 {
	i, exact := slices.BinarySearch(steps, v)
	if which == 0 {
		i--
	} else if exact {
		i++
	}
	return steps[max(min(i, len(steps)-1), 0)]
}

func (m *Model) changeSpeed(_ screen.UI, which int) {
	if m.succeeded(m.viewer.SetSpeed(neighbour(speeds, m.frame.Speed, which))) {
		m.Say("speed " + speedText(m.viewer.Frame().Speed))
	}
}

func speedText(speed float64) string {
	switch {
	case speed == live.Unlimited:
		return "unlimited"
	case speed < 1:
		return strconv.FormatFloat(speed, 'g', -1, 64) + "/s"
	}
	return draw.Count(int(speed)) + "/s"
}

func (m *Model) changeChurn(_ screen.UI, which int) {
	m.adjust("churn.rate", m.frame.Settings.Churn.Rate, neighbour(churns, m.frame.Settings.Churn.Rate, which))
}

func (m *Model) changeLoad(_ screen.UI, which int) {
	if m.frame.Settings.Data.Workload.Len() > 0 && m.frame.Settings.Idle("load")["load"] != "" {
		m.Say("load has no effect, because the log gives the requests")
		return
	}
	load := m.frame.Settings.Load
	m.adjust("load", load, max(math.Round(load*1000+100*float64(screen.Sign(which)))/1000, 0))
}

func (m *Model) adjust(key string, from, to float64) {
	if to != from {
		m.Send(world.Event{Do: "set", Key: key, Value: to})
	}
}

func (m *Model) disrupt() {
	if m.frame.Ready && m.vitals().Peers == 0 {
		m.Say("Nobody is left to replace. X can add newcomers.")
		return
	}
	m.Send(world.Event{Do: "replace", Fraction: 0.5})
}

func (m *Model) askCycle() {
	m.Ask("Go to cycle", "", func(text string) error {
		const last = 1_000_000_000
		cycle, err := strconv.Atoi(strings.ReplaceAll(text, ",", ""))
		if err != nil || cycle > last || cycle < -last {
			return errors.New("type a cycle up to 1,000,000,000, such as 250, +100 or -10")
		}
		if text[0] == '+' || text[0] == '-' {
			return m.viewer.Step(cycle)
		}
		return m.viewer.Jump(cycle)
	})
}

// askAlarm asks for a level of a metric or, without one, for both.
func (m *Model) askAlarm(metric string) {
	alarm, question, initial := m.frame.Alarm, "Pause when "+metric+" crosses", ""
	if metric == "" {
		question = "Pause at metric and value (rto 0.9), or never if empty"
		if alarm.Metric != "" {
			initial = alarm.Metric + " " + strconv.FormatFloat(alarm.Level, 'g', -1, 64)
		}
	}
	m.Ask(question, initial, func(text string) (err error) {
		alarm.Metric = ""
		if text != "" {
			alarm.Metric, alarm.Level, err = parseAlarm(metric+" "+text, m.frame.Metrics)
		}
		if err != nil {
			return err
		}
		return m.viewer.SetAlarm(alarm)
	})
}

func parseAlarm(text string, metrics []world.Metric) (metric string, level float64, err error) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" <>=", r) })
	if len(words) != 2 {
		return "", 0, errors.New("type a metric and a value, such as rto 0.9")
	}
	var names []string
	for _, m := range metrics {
		names = append(names, m.Name)
	}
	if !slices.Contains(names, words[0]) {
		return "", 0, tomlfile.Unknown("metric", words[0], names)
	}
	level, err = parseNumber(words[1])
	return words[0], level, err
}

// parseNumber reads 0.25 or 25%.
func parseNumber(text string) (float64, error) {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		text = strings.TrimSpace(percent) + "e-2"
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, errors.New("type a number, such as 0.25 or 25%")
	}
	return v, nil
}
