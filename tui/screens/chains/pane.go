package chains

import (
	"fmt"

	"peerscope/tui/draw"
)

func drawPane(c draw.Canvas, s *snapshot) {
	c = c.Pane("Chains", metText(s.State))
	if len(s.Chains) > c.H && len(s.Chains) <= 2*c.H && c.W >= 36 {
		halves := c.Cols(draw.Flex(1), 2, draw.Flex(1))
		drawChainGauges(halves[0], s, 0, c.H)
		drawChainGauges(halves[2], s, c.H, len(s.Chains))
		return
	}
	if c.H > len(s.Chains) {
		c.Text(0, 0, draw.Muted, "response against its bound ┃")
		c = c.Below(1)
	}
	c = drawChainGauges(c, s, 0, len(s.Chains)).Below(1)
	if c.H > 1 {
		drawShares(c, s)
	}
	c = c.Below(len(s.Services) + 2)
	if c.H > 6 {
		var series []draw.Series
		for i, policy := range s.policies {
			series = append(series, draw.Series{Name: policyNames[policy.Policy], Style: draw.Hue(i), Values: s.series(i, "response_mean")})
		}
		c.Heading("Mean response of all requests").Chart(s.past.Chart(series...))
	}
}

// drawChainGauges lists some chains with their gauges, for the Overview.
func drawChainGauges(c draw.Canvas, s *snapshot, from, to int) draw.Canvas {
	return c.Table(draw.Table{
		Columns: []draw.Column{{}, {}, {Width: 5, Grow: true}, {Right: true}}, Gap: 1, Rows: to - from,
		Row: func(row int) []draw.Cell {
			chain, hue := s.Chains[from+row], s.hue(from+row)
			glyph, style, _ := verdict(chain)
			measured := fmt.Sprintf("%4s", draw.Fixed(chain.Measured, 1))
			if s.Seconds > 0 {
				measured = s.time(chain.Measured)
			}
			return []draw.Cell{
				{Text: draw.Shorten(chain.Name, max(10, c.W/3)), Style: hue}, {Text: string(glyph), Style: style},
				{Paint: gauge(chain, hue, false)}, {Text: measured},
			}
		},
	})
}

// drawShares shows how each service is divided among its chains.
func drawShares(c draw.Canvas, s *snapshot) {
	c.Text(0, 0, draw.Muted, "instances of each service, by chain")
	left := 3
	for _, service := range s.Services {
		left = max(left, min(draw.Width(service.Name), 10)+1)
	}
	for i, service := range s.Services[:min(len(s.Services), c.H)] {
		parts := []draw.Part{{Size: 1, Style: draw.Muted, Glyph: '┅'}}
		if !service.Shared {
			parts = nil
			for n, chain := range s.Chains {
				if step, ok := chain.Find(i); ok {
					parts = append(parts, draw.Part{Size: float64(step.Instances), Style: s.hue(n), Glyph: []rune("■▪")[len(parts)%2]})
				}
			}
		}
		c.Text(0, i+1, draw.Bold, draw.Shorten(service.Name, left-1))
		c.Sub(left, i+1, c.W-left, 1).Stack(parts...)
		if service.Shared {
			c.Sub(left, i+1, c.W-left, 1).Centre(0, draw.Muted, " shared ")
		}
	}
}
