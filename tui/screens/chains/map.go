package chains

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"peerscope/colba"
	"peerscope/tui/draw"
)

// routeMap is the geometry of a map with a lane for each chain and a column for
// each service.
type routeMap struct {
	draw.Canvas
	tall bool // services are boxes, and a lane has two rows
	// The chains' names are nameWidth wide. The first column starts at left, each is pitch wide, and its service box wide.
	nameWidth, left, pitch, box int
	// The lanes start in row top.
	top, laneHeight int
	services        []int // by column
	most            int   // instances that fill a bar
}

func newRouteMap(c draw.Canvas, s *snapshot) routeMap {
	m := routeMap{Canvas: c, nameWidth: min(s.nameWidth(), max(12, (c.W+4)/6)) + 2, top: 1, laneHeight: 1}
	for _, chain := range s.Chains {
		for _, step := range chain.Steps {
			m.most = max(m.most, step.Instances, s.Services[step.Service].Instances*3/5, 1)
		}
	}
	narrowest := 9
	for _, service := range s.Services {
		narrowest = max(narrowest, min(draw.Width(service.Name), 7)+5)
	}
	m.left, m.tall = m.nameWidth, m.H >= 2*min(len(s.Chains), 10)+4
	if m.tall {
		m.left += rateWidth + 1
		m.top, m.laneHeight, narrowest = 3, 2, 15
	}
	width := m.W - m.left - 2
	m.services = s.visibleServices(max(1, width/narrowest))
	m.pitch = width / len(m.services)
	m.box = min(m.pitch-2, max(m.pitch*3/4, 13), 30)
	return m
}

// rateWidth is that of the chains' rates, which a tall map has after their names.
const rateWidth = 8

func (m routeMap) x(column int) int { return m.left + column*m.pitch + (m.pitch-m.box)/2 }

// pageStart returns the first of room neighbouring items out of n that include the wanted one.
func pageStart(wanted, room, n int) int { return max(0, min(wanted/max(room, 1)*room, n-room)) }

func (v *view) drawMap(c draw.Canvas, s *snapshot) {
	note := "instances held, ▲▼ lately moved"
	switch {
	case s.Policy == colba.Prioritized:
		note = "places in each service's queue"
	case !s.Divides():
		note = "every service is shared"
	case s.floor:
		note = "rounded down, ▲▼ lately moved"
	}
	m := newRouteMap(c.Pane("Chains through their services", policyNames[s.Policy]+": "+note), s)
	for column, service := range m.services {
		m.drawService(column, s.Services[service])
	}
	per := "per cycle"
	if s.Seconds > 0 {
		per = "per second"
	}
	if m.tall {
		m.Sub(0, 1, m.nameWidth+rateWidth, 1).Right(0, draw.Muted, per)
	}
	lanes := max(1, (m.H-m.top)/m.laneHeight)
	first := pageStart(v.cursor.Index, lanes, len(s.Chains))
	for i := first; i < min(first+lanes, len(s.Chains)); i++ {
		y, chain, style := m.top+(i-first)*m.laneHeight, s.Chains[i], s.hue(i)
		if i == v.cursor.Index {
			m.Set(0, y, draw.Accent, '▸')
			style |= draw.Bold
		}
		m.Sub(1, y, m.nameWidth-2, 1).Text(0, 0, style, draw.Shorten(chain.Name, m.nameWidth-2))
		if m.tall {
			m.Sub(m.nameWidth, y, rateWidth, 1).Right(0, draw.Muted, draw.Number(chain.Rate/cmp.Or(s.Seconds, 1)))
		}
		m.drawLane(y, i, s, i == v.cursor.Index)
	}
}

func (m routeMap) drawService(at int, state colba.ServiceState) {
	name, busy := state.Name, state.Load/float64(state.Instances)
	column := m.Sub(m.x(at), 0, m.box, m.H)
	if !m.tall {
		column.Shade(draw.Band)
		count := " " + draw.Count(state.Instances)
		indent := min(1, max(0, m.box-draw.Width(name+count)))
		column.At(indent, 0).Put(draw.Bold, draw.Shorten(name, max(2, m.box-len(count)))).Put(draw.Muted, count)
		return
	}
	inside := column.Pane(draw.Shorten(name, m.box-5), "")
	pen := inside.At(0, 0).Put(draw.Bold, draw.Count(state.Instances))
	if state.Instances > 0 {
		pen.Put(draw.Muted, " at ").Put(busyStyle(busy), draw.Percent(busy))
	}
	if state.Shared {
		inside.Text(0, 1, draw.Muted, "shared")
	}
}

func busyStyle(utilization float64) draw.Style {
	if utilization < 0.9 {
		return draw.Muted
	}
	return draw.Grade(-utilization, 0, -0.999)
}

// drawLane runs a chain's line behind the services that it skips, and through
// those that it uses. These are numbered if it does not call them from left to right.
func (m routeMap) drawLane(y, index int, s *snapshot, selected bool) {
	chain, style, line := s.Chains[index], s.hue(index).Dim(), '─'
	if selected {
		style, line = s.hue(index), '━'
	}
	from := m.left
	inOrder := slices.IsSortedFunc(chain.Steps, func(a, b colba.StepState) int { return a.Service - b.Service })
	for column, service := range m.services {
		m.Sub(from, y, m.x(column)-from, 1).Fill(style, line)
		from = m.x(column) + m.box
		station := m.Sub(m.x(column), y, m.box, 2)
		if step, ok := chain.Find(service); ok {
			entry := "▶"
			if !inOrder {
				entry = strconv.Itoa(slices.IndexFunc(chain.Steps, func(other colba.StepState) bool { return other.Service == service })+1) + entry
			}
			m.Sub(0, y, m.x(column), 1).Right(0, s.hue(index), entry)
			m.drawStation(station, s.hue(index), step, s.Services[service])
		} else if m.tall {
			station.Row(0).Inset(1, 0).Fill(draw.Faint, '·')
		} else {
			station.Row(0).Fill(draw.Faint, '·')
		}
	}
	m.Sub(from, y, m.W-2-from, 1).Fill(style, line)
	glyph, verdictStyle, _ := verdict(chain)
	m.Set(m.W-1, y, verdictStyle, glyph)
}

func (m routeMap) drawStation(c draw.Canvas, hue draw.Style, step colba.StepState, service colba.ServiceState) {
	count, moved := countText(step, service), changeText(step)
	if !m.tall {
		c.At(1, 0).Put(hue|draw.Bold, count).Put(changeStyle(step), moved)
		return
	}
	c = c.Inset(2, 0)
	x := c.Right(0, hue|draw.Bold, fmt.Sprintf("%3s", count))
	if step.Rank > 0 {
		c.Sub(0, 0, x-1, 1).Bar(hue, 1/float64(step.Rank))
		return
	}
	c.Sub(0, 0, x-1, 1).Bar(hue, float64(step.Instances)/float64(m.most))
	if step.Instances > 0 {
		c.Text(0, 1, busyStyle(step.Utilization), draw.Percent(step.Utilization))
	}
	c.Right(1, changeStyle(step), moved)
}

func countText(step colba.StepState, service colba.ServiceState) string {
	switch {
	case step.Rank > 0:
		return strconv.Itoa(step.Rank) + [...]string{"st", "nd", "rd", "th"}[min(step.Rank, 4)-1]
	case service.Shared:
		return "all"
	}
	return strconv.Itoa(step.Instances)
}

func changeText(step colba.StepState) string {
	switch {
	case step.Change > 0:
		return "▲" + strconv.Itoa(step.Change)
	case step.Change < 0:
		return "▼" + strconv.Itoa(-step.Change)
	}
	return ""
}

func changeStyle(step colba.StepState) draw.Style {
	if step.Change > 0 {
		return draw.Good | draw.Bold
	}
	return draw.Warn | draw.Bold
}
