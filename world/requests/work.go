package requests

import "peerscope/world/node"

// Watch implements node.Queues.
func (s *System) Watch() {
	if s.work == nil && !s.Continuous() {
		s.work = make([]node.Work, len(s.queues))
	}
}

// Work implements node.Queues. Under unit costs all happens between cycles.
func (s *System) Work(p node.Peer, now node.Time) (done node.Work, next node.Time) {
	if !s.Continuous() {
		return s.work[p.Slot()], node.Never
	}
	v := s.serverAt(p, now)
	return v.work, v.nextChange()
}

// LengthAt implements node.Queues.
func (s *System) LengthAt(p node.Peer, now node.Time) (length, movable int) {
	if !s.Continuous() {
		length = s.queues[p.Slot()].length
		return length, length
	}
	v := s.serverAt(p, now)
	return v.length(), v.movable()
}
