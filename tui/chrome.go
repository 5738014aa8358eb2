package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
)

// Below this size only the header and a notice are drawn.
const leastWidth, leastHeight = 30, 8

func (m *Model) draw(c draw.Canvas) {
	if c.W < leastWidth || c.H < leastHeight {
		c.Text(0, 0, draw.Bold, "cycle "+strconv.Itoa(m.frame.Cycle))
		if m.quitting != nil {
			c.Below(1).Wrap(draw.Warn, "Unsaved: s saves, d discards, esc stays.")
			return
		}
		c.Below(1).Wrap(draw.Muted, fmt.Sprintf("%dx%d is too small; %dx%d will do. q quits.", c.W, c.H, leastWidth, leastHeight))
		return
	}
	current := m.tabs[m.current]
	about, style := current.info().About, draw.Muted
	lines := func(text string) int { return len(draw.Lines(text, c.W-2)) }
	explanation := min(lines(about), 2)
	if c.H < 20 {
		explanation = 1
	}
	if news := m.caption(); news.text != "" {
		about, style = m.withScreenNames(news.fill(news.text)), draw.Plain|draw.Bold
		explanation = max(explanation, min(lines(about), c.H/4))
	}
	said := m.withScreenNames(m.message.text)
	if m.prompt != nil {
		said = m.prompt.refusal
	}
	var card []cardLine
	explanation = max(explanation, min(lines(said), 3), 1)
	if m.progress.lesson != nil {
		card = m.cardLines(c.W - 2)
		explanation = min(1+max(len(card), min(cardRows, c.H/6)), c.H-5)
	}
	rows := c.Rows(1, 1, draw.Flex(1), explanation, 1)
	m.drawHeader(rows[0])
	m.drawTabs(rows[1])
	switch body := rows[2]; {
	case m.frame.Err != nil:
		body.Pane("", "").Notice("The simulation failed", m.frame.Err.Error()+"\nPress u to undo the last change, or p to choose another.")
	case !m.started:
		body.Pane("", "").Notice("Building the world", draw.Plural(m.frame.Settings.Peers, "peer"))
	default:
		m.panes, m.zoomed = body.Zoomed(m.zoom, current.draw)
	}
	if over := m.topDialog(); over != nil {
		rows[2].Fade()
		over.draw(rows[2])
		about = ""
	}
	if m.progress.lesson != nil {
		m.drawCard(rows[3], card)
		// A message lies over the foot of the screen, so that the lesson's words stay.
		height := min(lines(said), 3)
		rows[3], about = rows[2].Below(rows[2].H-height), ""
		rows[3].Clear()
	}
	m.drawExplanation(rows[3].Inset(1, 0), about, style)
	m.drawFooter(rows[4].Inset(1, 0))
}

// An barItem is a few words of a line that drops its least important to fit.
type barItem struct {
	importance    int
	before, value string
	style         draw.Style
	after         string
}

func (it barItem) width() int { return draw.Width(it.before + it.value + it.after) }

// drawBar writes as many as fit. Spots holds, by an item's value, what a click on it finds.
func drawBar(c draw.Canvas, gap int, items []barItem, spots map[string]any) {
	total := -gap
	for _, it := range items {
		total += it.width() + gap
	}
	for total > c.W && len(items) > 1 {
		least := 0
		for i, it := range items {
			if it.importance <= items[least].importance {
				least = i
			}
		}
		total -= items[least].width() + gap
		items = slices.Delete(items, least, least+1)
	}
	pen := c.At(0, 0)
	for _, it := range items {
		c.Sub(pen.X, 0, it.width(), 1).SetTarget(spots[it.value])
		pen = pen.Put(draw.Muted, it.before).Put(it.style, it.value).Put(draw.Muted, it.after)
		pen.X += gap
	}
}

// vitals describes the variant on show. For the first, a changed setting shows
// at once, even if a long cycle delays the change itself.
func (m *Model) vitals() live.Vitals {
	g, s := m.frame.Vitals[min(m.variant, len(m.frame.Vitals)-1)], m.frame.Settings
	if !m.started {
		g = live.Vitals{Peers: s.Peers, Traffic: 1}
	}
	if m.variant == 0 {
		g.Load, g.Churn, g.Loss = s.Load, s.Churn.Rate, s.Network.Loss
	}
	return g
}

func (m *Model) drawHeader(c draw.Canvas) {
	f, g, roomy := m.frame, m.vitals(), c.W >= 110
	c.Shade(draw.Band)
	name := f.Variants[m.variant].Name
	if len(f.Variants) > 1 {
		name = string(draw.Marker(m.variant)) + " " + name
	}
	checks := barItem{6, "checks ", "ok", draw.Good | draw.Bold, ""}
	if f.Violations > 0 {
		checks = barItem{9, "", "✕ " + draw.Plural(f.Violations, "violation"), draw.Bad | draw.Bold, ""}
	}
	load := barItem{7, "load ", draw.Percent(g.Load), draw.Bold, ""}
	if g.Traffic < 1 {
		load.value, load.after = draw.Percent(g.Traffic*g.Load), " of "+load.value
	}
	churn := barItem{7, "churn ", draw.Percent(g.Churn), draw.Bold, ""}
	data := &f.Variants[m.variant].Data
	if data.Workload.Len() > 0 {
		load.value, load.after = "by log", ""
	}
	if data.Churn.Len() > 0 && g.Churn == 0 {
		churn.value = "by trace"
	}
	items := []barItem{
		{1, "", " peerscope ", draw.Paper.On(draw.Accent) | draw.Bold, ""},
		{3, "", fmt.Sprintf("%.28s", name), draw.Bold, ""},
		{10, "", "cycle " + strconv.Itoa(f.Cycle), draw.Bold, m.elapsed()},
		m.runState(roomy),
		{4, "", draw.Count(g.Peers), draw.Bold, " peers"},
		load,
		churn,
		checks,
	}
	if g.Loss > 0 {
		items = append(items, barItem{5, "loss ", draw.Percent(g.Loss), draw.Warn | draw.Bold, ""})
	}
	if len(f.Notes) > 0 {
		items = append(items, barItem{5, "", draw.Plural(len(f.Notes), "note"), draw.Warn | draw.Bold, " in ?"})
	}
	if g.Partitioned {
		items = append(items, barItem{8, "", "partitioned", draw.Warn | draw.Bold, ""})
	}
	if m.viewer != m.shared {
		items = append(items, barItem{9, "", "private copy", draw.Info | draw.Bold, ""})
	} else if m.options.Role != "" {
		if m.strayed {
			items = append(items, barItem{9, "", "f follows", draw.Warn | draw.Bold, ""})
		}
		items = append(items, barItem{9, "", m.options.Role, draw.Info | draw.Bold, ", " + draw.Plural(f.Viewers, "viewer")})
	}
	items = append(items, m.wideItems()...)
	gap := 2
	if roomy {
		gap = 3
	}
	drawBar(c, gap, items, nil)
}

func (m *Model) runState(roomy bool) barItem {
	f := m.frame
	switch {
	case !f.Ready && f.Err == nil:
		return barItem{9, "", "building", draw.Info | draw.Bold, ""}
	case f.Target != f.Cycle:
		return barItem{9, "", "going to " + strconv.Itoa(f.Target), draw.Info | draw.Bold, ""}
	case !f.Running:
		return barItem{9, "", "paused", draw.Warn | draw.Bold, ""}
	}
	speed := speedText(f.Speed)
	if f.Rate > 0 && (f.Speed == live.Unlimited || f.Rate < 0.8*f.Speed) {
		speed = draw.Number(f.Rate) + "/s"
	}
	if roomy {
		return barItem{9, "", "▶ running " + speed, draw.Good | draw.Bold, ""}
	}
	return barItem{9, "", "▶ " + speed, draw.Good | draw.Bold, ""}
}

// wideItems are the header's items that only a wide terminal has room for.
func (m *Model) wideItems() []barItem {
	f := m.frame
	var items []barItem
	if behind := f.Furthest - f.Cycle; behind > 0 {
		items = append(items, barItem{2, "", "◀ " + draw.Count(behind), draw.Info | draw.Bold, " back"})
	}
	if f.Alarm.Metric != "" {
		items = append(items, barItem{0, "pauses at ", f.Alarm.Metric + " " + draw.Number(f.Alarm.Level), draw.Plain, ""})
	}
	return append(items, barItem{0, "seed ", strconv.FormatInt(f.Settings.Seed, 10), draw.Plain, ""})
}

func (m *Model) drawTabs(c draw.Canvas) {
	width := 0
	for _, t := range m.tabs {
		width += draw.Width(t.info().Name) + 3
	}
	pen, roomy := c.At(0, 0), width+len(m.tabs) <= c.W
	for i, t := range m.tabs {
		number, name := strconv.Itoa(i+1), " "+t.info().Name
		pen.Rest().SetTarget(keyTarget(number))
		if width > c.W && width-len(m.tabs) <= c.W {
			name = name[1:]
		} else if width > c.W && i != m.current {
			name = ""
		}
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

func (m *Model) drawExplanation(c draw.Canvas, about string, style draw.Style) {
	switch {
	case m.prompt != nil && m.prompt.refusal != "":
		c.Wrap(draw.Bad, m.prompt.refusal)
	case m.prompt != nil:
		c.Text(0, c.H-1, draw.Muted, "enter accepts, esc cancels")
	case m.message.text != "":
		c.Wrap(m.message.style|draw.Bold, m.withScreenNames(m.message.text))
	default:
		c.Wrap(style, about)
	}
}

// footerImportance ranks the global keys against a screen's own, which have 5.
var footerImportance = map[string]int{"?": 9, "q": 8, "f": 8, "backspace": 6, "F": 7, "T": 4, "space": 6, "N B": 6, "n": 4, "x": 4, "c C": 3, "< >": 3, "u": 2, "p": 2, "b": 1, "z": 1, "esc": 6}

func (m *Model) drawFooter(c draw.Canvas) {
	if p := m.prompt; p != nil {
		question := c.Sub(0, 0, c.W-12, 1)
		x := question.Text(0, 0, draw.Accent|draw.Bold, p.question+": ")
		c.At(x, 0).Rest().Input(&p.input)
		return
	}
	var items []barItem
	var before []screen.Key // which get a key first
	spots := map[string]any{}
	add := func(keys []screen.Key, style draw.Style, importance func(string) int) {
		for _, key := range keys {
			shadowed := slices.ContainsFunc(strings.Fields(key.Names), func(name string) bool { return hasKey(before, name) })
			if key.Label != "" && !key.Off && !shadowed && (!key.Changes || !m.viewer.ReadOnly()) {
				spots[keyText(key.Names)] = keyTarget(key.Names[strings.LastIndexByte(key.Names, ' ')+1:])
				items = append(items, barItem{importance(key.Names), "", keyText(key.Names), style, " " + key.Label})
			}
		}
		before = append(before, keys...)
	}
	add(m.lessonKeys(), draw.Good|draw.Bold, func(names string) int { return cmp.Or(footerImportance[names], 10) })
	add(m.localKeys(), draw.Info|draw.Bold, func(string) int { return 5 })
	global := m.globalKeys()
	switch {
	case m.quitting != nil:
		global = nil
	case m.dialog != nil, m.viewer.ReadOnly():
		global = m.viewKeys()
	}
	global = slices.DeleteFunc(global, func(key screen.Key) bool {
		return key.Names == "b" && m.frame.Cycle == 0 || key.Names == "u" && !m.frame.Undoable
	})
	add(global, draw.Accent|draw.Bold, func(names string) int {
		if names == "N B" && m.tracingTab() != m.tabs[m.current] {
			return 1 // this screen shows no messages
		}
		return footerImportance[names]
	})
	drawBar(c, 2, items, spots)
}

var keySymbols = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}

// keyText shortens a Key's names for display: "c/C", "↑↓", "1-8".
func keyText(names string) string {
	if len(names) > 3 && strings.HasPrefix(digits, names) {
		return "1-" + names[len(names)-1:]
	}
	words, separator := strings.Fields(names), ""
	for i, word := range words {
		if words[i] = cmp.Or(keySymbols[word], word); words[i] == word {
			separator = "/"
		}
	}
	if strings.ContainsAny(names, "[{(</") {
		separator = " " // a slash would read as one of the keys
	}
	return strings.Join(words, separator)
}
