package chains

import (
	"fmt"
	"strconv"

	"peerscope/colba"
	"peerscope/tui/draw"
	"peerscope/world"
)

// routeMap is the geometry of a map with a lane for each chain and a column for
// each service.
type routeMap struct {
	draw.Canvas
	tall                  bool // services are boxes, and a lane has two rows
	left, pitch, box      int
	firstService, columns int
	most                  int // instances that fill a bar
}

func (m routeMap) x(service int) int {
	return m.left + (service-m.firstService)*m.pitch + (m.pitch-m.box)/2
}

func (m routeMap) shows(service int) bool {
	return service >= m.firstService && service < m.firstService+m.columns
}

// window returns the first of room neighbouring items out of n that include the wanted one.
func window(wanted, room, n int) int { return max(0, min(wanted/max(room, 1)*room, n-room)) }

func (v *view) drawMap(c draw.Canvas, s *snapshot) {
	note := "instances held, ▲▼ lately moved"
	if s.floor {
		note = "rounded down, ▲▼ lately moved"
	}
	m := routeMap{Canvas: c.Pane("Chains through their services", note)}
	for _, chain := range s.Chains {
		m.left = max(m.left, min(draw.Width(chain.Name), 12)+2)
		for _, step := range chain.Steps {
			m.most = max(m.most, step.Instances, s.Services[step.Service].Instances*3/5, 1)
		}
	}
	nameWidth, top, rowsPerLane, narrowest := m.left, 1, 1, 9
	if m.tall = m.H >= 2*min(len(s.Chains), 10)+4; m.tall {
		m.left, top, rowsPerLane, narrowest = m.left+9, 3, 2, 15
	}
	width := m.W - m.left - 2
	m.columns = max(1, min(len(s.Services), width/narrowest))
	m.pitch = width / m.columns
	m.box = min(m.pitch-2, max(m.pitch*3/4, 13), 30)
	m.firstService = max(0, min(s.Chains[v.cursor.Index].Steps[0].Service/6*6, len(s.Services)-m.columns))
	for service := m.firstService; m.shows(service); service++ {
		m.drawService(service, s.Services[service])
	}
	if m.tall {
		m.Sub(0, 1, nameWidth+8, 1).Right(0, draw.Muted, "per cycle")
	}
	lanes := max(1, (m.H-top)/rowsPerLane)
	first := window(v.cursor.Index, lanes, len(s.Chains))
	for i := first; i < min(first+lanes, len(s.Chains)); i++ {
		y, chain, style := top+(i-first)*rowsPerLane, s.Chains[i], s.hue(i)
		if i == v.cursor.Index {
			m.Set(0, y, draw.Accent, '▸')
			style |= draw.Bold
		}
		m.Sub(1, y, nameWidth-2, 1).Text(0, 0, style, chain.Name)
		if m.tall {
			m.Sub(nameWidth, y, 8, 1).Right(0, draw.Muted, draw.Number(chain.Rate))
		}
		m.drawLane(y, i, s, i == v.cursor.Index)
	}
}

func (m routeMap) drawService(service int, state colba.ServiceState) {
	name, busy := world.TypeName(service), state.Load/float64(state.Instances)
	column := m.Sub(m.x(service), 0, m.box, m.H)
	if !m.tall {
		column.Shade(draw.Band)
		column.At(1, 0).Put(draw.Bold, name).Put(draw.Muted, " "+draw.Count(state.Instances))
		return
	}
	inside := column.Pane(name, "")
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
// those that it uses.
func (m routeMap) drawLane(y, index int, s *snapshot, selected bool) {
	chain, style, line := s.Chains[index], s.hue(index).Dim(), '─'
	if selected {
		style, line = s.hue(index), '━'
	}
	from := m.left
	for service := m.firstService; m.shows(service); service++ {
		m.Sub(from, y, m.x(service)-from, 1).Fill(style, line)
		from = m.x(service) + m.box
		station := m.Sub(m.x(service), y, m.box, 2)
		if step, ok := chain.Find(service); ok {
			m.Set(m.x(service)-1, y, s.hue(index), '▶')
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
	c.Sub(0, 0, x-1, 1).Bar(hue, float64(step.Instances)/float64(m.most))
	if step.Instances > 0 {
		c.Text(0, 1, busyStyle(step.Utilization), draw.Percent(step.Utilization))
	}
	c.Right(1, changeStyle(step), moved)
}

func countText(step colba.StepState, service colba.ServiceState) string {
	if service.Shared {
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
