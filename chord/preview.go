package chord

import "peerscope/world/node"

// Trace shows how a lookup from the node of a rank would go if no table changed
// and no message were lost. It follows the nodes' own routing rule, but sends nothing.
func (r *Ring) Trace(rank int, key ID) Trace {
	r.followSettings()
	origin, start := r.ranked(rank), node.Time(0)
	if r.env.recursive {
		if t := r.preview(origin, key, true, 0); t.Verdict != Dead {
			return t
		}
		start = r.env.recursiveTimeout(r.roundTrip())
	}
	return r.preview(origin, key, false, start)
}

func (r *Ring) preview(origin ref, key ID, recursive bool, elapsed node.Time) Trace {
	net, t := r.w.Network(), Trace{Origin: origin.id(), Key: key, TrueOwner: r.trueOwner(key).id(), Verdict: Dead}
	delay := func(from, to ref) node.Time { return net.Delay("chord", from.peer, to.peer, nil) }
	var silent []ref
	for at, as := origin, asOrigin; len(t.Steps) < maxSteps; {
		n, sender := r.member(at), origin
		if recursive {
			sender = at
		}
		next, role := n.nextStep(key, as, silent)
		if role.ends() {
			t.Millis, t.Answer = net.Millis(elapsed+delay(sender, origin)), at.id()
			if role == isOwner {
				t.TrueOwner, t.Verdict = r.rightAnswer(key, at, net.Now()).id(), Right
				if t.TrueOwner != t.Answer {
					t.Verdict = Wrong
				}
			}
			break
		}
		if !r.alive(next) || !r.w.Network().Reaches(sender.peer, next.peer) || !recursive && !r.w.Network().Reaches(next.peer, origin.peer) {
			elapsed += attempts * r.env.attemptTimeout(r.roundTrip())
			t.Steps, silent = append(t.Steps, Step{TimedOut, at.id(), next.id(), net.Millis(elapsed)}), append(silent, next)
			if recursive || !r.settings.Reroute {
				break
			}
			elapsed += delay(origin, at) + delay(at, origin) // to ask for its next best
			continue
		}
		elapsed += delay(sender, next)
		if !recursive {
			elapsed += delay(next, origin)
		}
		if role == asHop {
			t.Hops++
		}
		t.Steps = append(t.Steps, Step{stepKind(role), at.id(), next.id(), net.Millis(elapsed)})
		at, as = next, role
	}
	return t
}
