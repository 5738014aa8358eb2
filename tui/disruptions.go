package tui

import (
	"errors"

	"peerscope/tui/draw"
	"peerscope/world"
)

var disruptions = []struct {
	event world.Event
	about string
}{
	{world.Event{Do: "replace", Fraction: 0.5}, "Crash some peers and add as many newcomers"},
	{world.Event{Do: "kill", Fraction: 0.3}, "Crash some peers"},
	{world.Event{Do: "leave", Fraction: 0.3}, "Let some peers leave gracefully"},
	{world.Event{Do: "join", Fraction: 0.5}, "Add a share of the starting population"},
	{world.Event{Do: "attack", Fraction: 0.5}, "Crash superpeers, the best linked first"},
	{world.Event{Do: "partition", Fraction: 0.5}, "Cut some peers off from the rest"},
	{world.Event{Do: "isolate", Fraction: 0.1}, "Cut some peers off from everyone"},
	{world.Event{Do: "heal"}, "End every partition and isolation"},
}

func (m *Model) disruptionMenu() dialog {
	d := &menu{title: "Disrupt", noun: "disruption", verb: "do it"}
	for _, each := range disruptions {
		d.items = append(d.items, menuItem{each.event.Do, each.about, func() { m.askShare(each.event) }})
	}
	return d
}

// askShare asks how many peers an event is for, if it takes a share, and then sends it.
func (m *Model) askShare(e world.Event) {
	m.closeDialog()
	if e.Fraction == 0 {
		m.Send(e)
		return
	}
	m.Ask("Share to "+e.Do, draw.Percent(e.Fraction), func(text string) error {
		share, err := parseNumber(text)
		if err != nil || share <= 0 || share > 1 {
			return errors.New("type a share above 0 and up to 1, such as 0.25 or 25%")
		}
		e.Fraction = share
		return m.send(e)
	})
}

func (m *Model) replaceHalf() {
	if m.frame.Ready && m.vitals().Peers == 0 {
		m.Say("Nobody is left to replace. X can add newcomers.")
		return
	}
	m.Send(world.Event{Do: "replace", Fraction: 0.5})
}
