package live

import (
	"slices"

	"peerscope/world"
)

// SetPresentation puts a value into every viewer's Status.Presentation. Nothing may change it afterwards.
func (v *Viewer) SetPresentation(presentation any) error {
	return v.control(func(s *Status) error {
		s.Presentation = presentation
		return nil
	})
}

// RunUntil runs at the present speed, and pauses at the end of a cycle.
func (v *Viewer) RunUntil(cycle int) error {
	return v.control(func(*Status) error {
		return v.session.changeLocked(waitsForJump, func(r *runner) error {
			return r.session.change(func(s *Status) error {
				s.Running, s.Until = r.target.cycle < cycle, cycle
				return nil
			})
		})
	})
}

// ShowScene pauses, and moves to a cycle of a run that can be had again, so that it
// needs no saving. Its changes are done as a user's are: just after the cycle before their At.
// Undo comes back, unless the present was itself such a scene.
func (v *Viewer) ShowScene(change string, variants []*world.Scenario, changes []world.Event, cycle int) error {
	return v.pauseAndChange(interruptsJump, func(r *runner) error {
		there := version{description: change, variants: variants, newStart: true, at: position{cycle: cycle, events: len(changes)}, furthest: cycle}
		// Events that the two have in common must be the same ones, or their checkpoints would be lost.
		shared := slices.Equal(variants, r.timeline.variants)
		for i, e := range changes {
			a := &userEvent{cycle: e.At - 1, event: e, previous: there.last}
			shared = shared && i < len(r.timeline.events) && r.timeline.events[i].cycle == a.cycle && r.timeline.events[i].event.String() == e.String()
			there.last = a
			if shared {
				there.last = r.timeline.events[i]
			}
		}
		if err := r.checkVersion(&there); err != nil {
			return err
		}
		there.fromLesson = true
		r.session.MarkSaved(there.scenario(0))
		r.editHistory(r.position(), func(h *history) {
			if h.current().fromLesson {
				*h.current() = there
			} else {
				h.add(there, r.session.options.UndoSteps)
			}
		})
		r.switchTo(there)
		return nil
	})
}
