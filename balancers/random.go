package balancers

// scatter is the whole of weighted random, and other rivals' last resort: each
// request goes to a peer drawn by capacity. Those for one peer share a message.
func (p *peer) scatter(c *context, requests int) {
	var counts [1 + cacheSize]int
	for batch := batchSize(requests); requests > 0; requests -= batch {
		counts[1+p.drawByWeight(c, p.weight, -1)] += min(batch, requests)
	}
	for i, e := range p.entries {
		if n := counts[1+i]; n > 0 {
			c.Give(e.peer, message{kind: transfer}, n)
		}
	}
}

func (p *peer) onTransfer(c *context) {
	if c.Env.scheme == idleQueue {
		p.offerRoom(c)
	}
}
