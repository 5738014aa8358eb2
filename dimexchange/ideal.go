package dimexchange

// balanceCentrally is the ideal: it sees every queue, ignores the network and
// sends no messages. Under unit costs, no balancer can finish the requests sooner.
func (b *Balancer) balanceCentrally() {
	for kind := range b.w.Config().Types {
		b.shares = b.shares[:0]
		for _, p := range b.w.Members(kind) {
			b.shares = append(b.shares, share{peer: p, capacity: b.w.Rate(p), length: b.w.Requests().Length(p)})
		}
		if len(b.shares) == 0 {
			continue
		}
		fill(b.shares, sum(b.shares).length)
		takers := b.shares
		for _, giver := range b.shares {
			for giver.length > giver.target {
				for takers[0].length >= takers[0].target {
					takers = takers[1:]
				}
				n := min(giver.length-giver.target, takers[0].target-takers[0].length)
				moved := b.w.Requests().Move(giver.peer, takers[0].peer, n)
				b.moved.AddRatio(float64(moved), 0)
				giver.length -= n
				takers[0].length += n
			}
		}
	}
}
