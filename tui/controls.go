package tui

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
	"peerscope/world/node"
)

var (
	speeds = []float64{live.Slowest, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, live.Unlimited}
	churns = []float64{0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1}
)

func (m *Model) changeSpeed(_ screen.UI, which int) {
	if m.succeeded(m.viewer.SetSpeed(screen.Neighbour(speeds, m.frame.Speed, which))) {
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
	m.adjust("churn.rate", m.frame.Settings.Churn.Rate, screen.Neighbour(churns, m.frame.Settings.Churn.Rate, which))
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
		m.Send(screen.Set(key, to))
	}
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

// Send implements screen.UI.
func (m *Model) Send(events ...world.Event) { m.succeeded(m.send(events...)) }

func (m *Model) send(events ...world.Event) error {
	var words []string
	for _, e := range events {
		words = append(words, screen.Describe(e, m.frame.Settings.Peers))
	}
	text := strings.Join(words, ", ")
	if err := m.viewer.Send(text, events...); err != nil {
		return err
	}
	if m.frame.Furthest > m.frame.Cycle {
		text += "; a new future starts here, and u brings back the old one"
	}
	m.Say(text)
	return nil
}

// SendBefore implements screen.UI.
func (m *Model) SendBefore(arrival node.Mark, words string, e world.Event) {
	if m.succeeded(m.viewer.SendBefore(words, e, arrival, m.variant)) {
		m.showBriefly(words+". u undoes it.", draw.Accent)
	}
}

func (m *Model) stepMessage(_ screen.UI, which int) {
	m.succeeded(m.viewer.StepMessage(m.tracingTab().request(), -screen.Sign(which)))
}
