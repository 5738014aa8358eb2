package servers

import (
	"slices"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/vservers"
)

var betas = []float64{0, 0.5, 0.8, 0.9, 0.95, 0.99, 0.999}

func (v *view) Keys(s *snapshot) []screen.Key {
	log := v.decisions(s)
	moves := screen.CursorKeys(&v.cursor, len(log), "decision")
	for i, key := range moves {
		moves[i].Off = len(log) == 0 || v.shown(s) != decisionsPage
		moves[i].Do = func(ui screen.UI, which int) {
			if v.frozen != nil {
				key.Do(ui, which)
			}
			v.frozen = log
		}
	}
	follow := func() { v.frozen, v.cursor = nil, draw.Cursor{} }
	return append(moves, []screen.Key{
		{Names: "esc", Label: "follow", Help: "Follow the newest decisions again", Off: v.frozen == nil, Do: screen.Do(follow)},
		{Names: "[ ]", Changes: true, Label: "beta", Help: "Lower or raise beta; 0 turns the edge rule off",
			Do: func(ui screen.UI, which int) {
				ui.Send(screen.Set("vservers.beta", screen.Neighbour(betas, s.settings.Beta, which)))
			}},
		{Names: "( )", Changes: true, Label: "scheme", Help: "Use the previous or next scheme", Do: func(ui screen.UI, which int) {
			all := vservers.Schemes()
			now := slices.IndexFunc(all, func(scheme vservers.Scheme) bool { return scheme.Name == s.settings.Scheme })
			ui.Send(screen.Set("vservers.scheme", all[screen.Rotate(now, which, len(all))].Name))
		}},
		{Names: "v", Label: "view", Help: "Switch between the ring of a small table, the decisions and the transfers", Off: len(v.pages(s)) < 2,
			Do: func(screen.UI, int) {
				pages := v.pages(s)
				v.page = pages[(slices.Index(pages, v.shown(s))+1)%len(pages)]
			}},
		{Names: "W", Label: "held", Help: "List only the held decisions, or all again", Off: v.shown(s) != decisionsPage, Do: func(screen.UI, int) {
			v.onlyHeld = !v.onlyHeld
			follow()
		}},
		{Names: "S", Changes: true, Label: "split", Help: "Turn the splitting of heavy servers on or off",
			Do: screen.Send(screen.Set("vservers.split", !s.settings.Split))},
		{Names: "D", Changes: true, Label: "steer", Help: "Turn the steering of joins and departures on or off",
			Do: screen.Send(screen.Set("vservers.steer", !s.settings.Steer))},
		{Names: "O", Changes: true, Label: "pull", Help: "Turn the pulling of load by light peers on or off",
			Do: screen.Send(screen.Set("vservers.pull", !s.settings.Pull))},
	}...)
}
