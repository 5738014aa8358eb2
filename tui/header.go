package tui

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"peerscope/tui/draw"
	"peerscope/tui/live"
)

var logo = badge(1, draw.Paper.On(draw.Accent), " peerscope ")

func (m *Model) drawHeader(c draw.Canvas) {
	gap, wide := 2, c.W >= 110
	if wide {
		gap = 3
	}
	c.Shade(draw.Band)
	items := fitting(slices.Concat(m.runItems(wide), m.worldItems(), m.roleItems(), m.wideItems()), c.W, gap)
	if items[0] != logo {
		c = c.Inset(1, 0)
		items = fitting(items, c.W, gap)
	}
	drawBar(c, items, gap)
}

func (m *Model) runItems(wide bool) []barItem {
	f := m.frame
	name, elapsed := f.Variants[m.variant].Name, ""
	if len(f.Variants) > 1 {
		name = string(draw.Marker(m.variant)) + " " + name
	}
	if f.Within {
		elapsed = fmt.Sprintf(" +%d ms", f.Elapsed.Round(time.Millisecond).Milliseconds())
	}
	return []barItem{
		logo,
		badge(3, draw.Plain, draw.Shorten(name, 28)),
		badge(10, draw.Plain, "cycle "+strconv.Itoa(f.Cycle)).between("", elapsed),
		m.runState(wide),
	}
}

func (m *Model) runState(wide bool) barItem {
	f := m.frame
	switch {
	case !f.Ready && f.Err == nil:
		return badge(9, draw.Info, "building")
	case f.Target != f.Cycle:
		return badge(9, draw.Info, "going to "+strconv.Itoa(f.Target))
	case !f.Running:
		return badge(9, draw.Warn, "paused")
	}
	speed := speedText(f.Speed)
	if f.Rate > 0 && (f.Speed == live.Unlimited || f.Rate < 0.8*f.Speed) {
		speed = draw.Number(f.Rate) + "/s"
	}
	if wide {
		speed = "running " + speed
	}
	return badge(9, draw.Good, "▶ "+speed)
}

// vitals describes the variant on show. For the first, a changed setting shows
// at once, even if a long cycle delays the change itself.
func (m *Model) vitals() live.Vitals {
	v, s := m.frame.Vitals[min(m.variant, len(m.frame.Vitals)-1)], m.frame.Settings
	if !m.started {
		v = live.Vitals{Peers: s.Peers, Traffic: 1}
	}
	if m.variant == 0 {
		v.Load, v.Churn, v.Loss = s.Load, s.Churn.Rate, s.Network.Loss
	}
	return v
}

func (m *Model) worldItems() []barItem {
	f, v := m.frame, m.vitals()
	data := &f.Variants[m.variant].Data
	load := badge(7, draw.Plain, draw.Percent(v.Load)).between("load ", "")
	switch {
	case data.Workload.Len() > 0:
		load.value = "by log"
	case v.Traffic < 1:
		load.value, load.after = draw.Percent(v.Traffic*v.Load), " of "+load.value
	}
	churn := badge(7, draw.Plain, draw.Percent(v.Churn)).between("churn ", "")
	if data.Churn.Len() > 0 && v.Churn == 0 {
		churn.value = "by trace"
	}
	checks := badge(6, draw.Good, "ok").between("checks ", "")
	if f.Violations > 0 {
		checks = badge(9, draw.Bad, "✕ "+draw.Plural(f.Violations, "violation"))
	}
	items := []barItem{badge(4, draw.Plain, draw.Count(v.Peers)).between("", " peers"), load, churn, checks}
	if v.Loss > 0 {
		items = append(items, badge(5, draw.Warn, draw.Percent(v.Loss)).between("loss ", ""))
	}
	if len(f.Notes) > 0 {
		items = append(items, badge(5, draw.Warn, draw.Plural(len(f.Notes), "note")).between("", " in ?"))
	}
	if v.Partitioned {
		items = append(items, badge(8, draw.Warn, "partitioned"))
	}
	return items
}

// roleItems say what the user is in a classroom.
func (m *Model) roleItems() []barItem {
	role, viewers := badge(9, draw.Info, m.options.Role), m.frame.Viewers
	switch {
	case m.viewer != m.joined:
		return []barItem{badge(9, draw.Info, "private copy")}
	case m.options.Role == "":
		return nil
	case !m.viewer.ReadOnly():
		role.after = ", " + draw.Plural(viewers, "viewer")
	case viewers > 1:
		role.after = ", with " + draw.Plural(viewers-1, "other")
	}
	if m.strayed {
		return []barItem{badge(9, draw.Warn, "f follows"), role}
	}
	return []barItem{role}
}

// wideItems are those that only a wide terminal has room for.
func (m *Model) wideItems() []barItem {
	f := m.frame
	var items []barItem
	if behind := f.Furthest - f.Cycle; behind > 0 {
		items = append(items, badge(2, draw.Info, "◀ "+draw.Count(behind)).between("", " back"))
	}
	if f.Alarm.Metric != "" {
		items = append(items, barItem{before: "pauses at ", value: f.Alarm.Metric + " " + draw.Number(f.Alarm.Level)})
	}
	return append(items, barItem{before: "seed ", value: strconv.FormatInt(f.Settings.Seed, 10)})
}
