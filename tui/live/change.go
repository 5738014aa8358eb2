package live

import (
	"errors"
	"fmt"
	"slices"

	"peerscope/world"
)

var errTooManyChanges = errors.New("this run has had too many changes; start a new one")

// applyEvents applies events to every variant, or to none.
func (r *runner) applyEvents(change string, events []world.Event) error {
	r.settings = nil
	switch {
	case r.err != nil:
		return r.err
	case r.now.events+len(events) > mostUserEvents:
		return errTooManyChanges
	}
	v := version{description: change, variants: r.timeline.variants, last: lastOf(r.timeline.events[:r.now.events])}
	for _, e := range events {
		v.last = &userEvent{r.now.cycle(), e, v.last}
	}
	err := r.checkVersion(&v)
	if err == nil {
		err = r.session.account.Reserve(max(v.declaredBytes, r.now.bytes))
	}
	if err != nil {
		return err
	}
	before := r.position()
	if err := r.timeline.branch(&r.now, v.last); err != nil {
		r.now, r.target = moment{}, before // it may have taken the first few events
		return err
	}
	v.furthest, r.declared = r.now.cycle(), v.declaredBytes
	r.announce(change, r.session.history.current().notes, v.notes)
	r.editHistory(before, func(h *history) { h.add(v, r.session.options.UndoSteps) })
	r.target, r.furthest, r.gap = position{cycle: r.now.cycle(), events: r.now.events}, r.now.cycle(), moment{}
	return nil
}

// checkVersion assesses a version, and checks that there is room for it.
func (r *runner) checkVersion(v *version) (err error) {
	v.assessment, err = r.session.options.assess(*v)
	if err != nil {
		return err
	}
	return r.session.account.fits(v.declaredBytes)
}

// announce tells of a change or, if it brought a note, of that.
func (r *runner) announce(change string, before, after []string) {
	notes := slices.DeleteFunc(slices.Clone(after), func(note string) bool { return slices.Contains(before, note) })
	if len(notes) > 0 {
		r.notice(Noted, notes[0])
	} else {
		r.notice(Changed, change)
	}
}

// load starts afresh.
func (r *runner) load(change string, variants []*world.Scenario) error {
	return r.beginVersion(version{description: change, variants: variants, newStart: true})
}

// race takes other variants through all that was done to these.
func (r *runner) race(change string, variants []*world.Scenario) error {
	return r.beginVersion(version{description: change, variants: variants, last: lastOf(r.timeline.events), at: r.position(), furthest: r.furthest})
}

// beginVersion moves to a new version that has variants of its own.
func (r *runner) beginVersion(v version) error {
	if err := r.checkVersion(&v); err != nil {
		return err
	}
	notes := r.session.history.current().notes
	r.editHistory(r.position(), func(h *history) { h.add(v, r.session.options.UndoSteps) })
	r.switchTo(v)
	if err := r.build(); err != nil {
		r.switchTo(r.editHistory(v.at, func(h *history) { h.remove(h.present) }))
		return err
	}
	r.announce(v.description, notes, v.notes)
	return nil
}

// undo moves one version back in the history or, if step is +1, forward.
func (r *runner) undo(step int) error {
	h := &r.session.history // only this goroutine changes it
	i := h.present + step
	switch {
	case i < 0:
		return errors.New("there is nothing to undo")
	case i == len(h.versions):
		return errors.New("there is nothing to redo")
	}
	from, to := *h.current(), h.versions[i]
	if err := r.session.account.fits(to.declaredBytes); err != nil {
		return err
	}
	r.editHistory(r.position(), func(h *history) { h.present = i })
	r.switchTo(to)
	switch {
	case step < 0:
		r.notice(Undone, "Undone: "+from.description)
	case to.replaced:
		r.notice(Undone, fmt.Sprintf("Redone: %s, in place of what you did after undoing it", to.description))
	default:
		r.notice(Undone, "Redone: "+to.description)
	}
	return nil
}

// editHistory notes where the present version is left, and returns the one that is present after the edit.
func (r *runner) editHistory(at position, edit func(*history)) version {
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	left := s.history.current()
	left.at, left.furthest = at, r.furthest
	edit(&s.history)
	return *s.history.current()
}

// position is where the run stands, or where it is heading.
func (r *runner) position() position {
	if r.now.worlds == nil || r.now.cycle() != r.target.cycle {
		return r.target
	}
	return position{r.target.cycle, max(r.now.events, r.target.events), r.target.cursor}
}

// switchTo heads for where a version was left. It keeps the worlds and checkpoints that lie on the way.
func (r *runner) switchTo(v version) {
	same := slices.Equal(v.variants, r.timeline.variants)
	if !same {
		r.timeline = timeline{variants: v.variants, budgetBytes: r.timeline.budgetBytes}
	}
	shared := r.timeline.follow(v.last.chain())
	if !same || r.now.worlds == nil || r.now.events > min(shared.events, v.at.events) || r.now.cycle() > shared.cycle {
		r.now = moment{}
	}
	r.gap, r.settings, r.furthest = moment{}, nil, v.furthest
	r.declared = v.declaredBytes
	r.setTarget(v.at)
}
