package clusters

import (
	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// pane is the Overview's table of types, with a picture if there is room.
type pane struct{ picture picture }

func (p *pane) Query() query { return query{maxPeers: p.picture.maxPeers} }

func (*pane) Keys(*snapshot) []screen.Key { return nil }

func (p *pane) Draw(c draw.Canvas, s *snapshot) {
	inside := c.Pane("Clusters by type", s.clusterCount())
	const leastPicture = 9
	tableHeight := len(s.types) + 1
	switch {
	case s.overlay && inside.H >= leastPicture && inside.W >= 50:
		p.drawSideBySide(inside, s)
	case s.overlay && inside.H >= leastPicture+tableHeight:
		parts := inside.Rows(draw.Flex(1), tableHeight)
		p.picture.fit(parts[0])
		p.picture.draw(parts[0], s)
		drawTypes(parts[1], s, nil)
	default:
		p.picture.maxPeers = 0
		drawTypes(inside, s, nil)
	}
}

func (p *pane) drawSideBySide(inside draw.Canvas, s *snapshot) {
	const tableWidth, legendRows = 22, 6
	columns := inside.Cols(draw.Flex(1), 1, tableWidth)
	p.picture.fit(columns[0])
	p.picture.draw(columns[0], s)
	side := columns[2].Rows(draw.Flex(1), 0, legendRows, 1)
	if inside.H < 14 {
		side = columns[2].Rows(draw.Flex(1), 0, 0, 1) // the table matters more than the legend
	}
	drawTypes(side[0], s, nil)
	if queues := side[0].Below(len(s.types) + 2); queues.H > len(s.types) {
		queues.Table(draw.Table{
			Columns: []draw.Column{{}, {Title: "queues", Grow: true}}, Rows: len(s.types),
			Row: func(serviceType int) []draw.Cell { return []draw.Cell{typeCell(serviceType), s.queueCell(serviceType)} },
		})
	}
	drawLegend(side[2].Sub(0, 0, 14, legendRows), s)
	side[3].Text(0, 0, draw.Faint, s.scope())
}
