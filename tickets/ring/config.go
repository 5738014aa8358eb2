package ring

// MaxK is the greatest number of faults among neighbours that a ring can be
// built to survive. It fixes the size of a message.
const MaxK = 5

const maxWitnesses = 2*MaxK + 1

// Config is what all peers of a cluster agree on beforehand. Times are in
// rounds of a peer's own clock. Lease alone may change at any time, and differ
// among peers, because each heartbeat names the lease that it asks for.
type Config struct {
	Tickets   int
	K         int
	Lease     float64
	BeatEvery float64 // between heartbeats while nothing is changing
	Drift     float64 // every clock's rate lies within 1±Drift
	Flaw      Flaw
}

// A Flaw removes one rule that safety rests on, to show what the rule is for.
type Flaw uint8

// The flaws. Sound is the protocol as it should be.
const (
	Sound         Flaw = iota
	WeakLease          // k ALIVEs make a lease
	WeakFence          // k confirmations make an exclusion
	NoSuspension       // a member carries on after its lease has run out
	NoWait             // a witness confirms while its promise still stands
	NoDriftMargin      // a promise is no longer than a lease
	LooseHandover      // new witnesses take over without the old ones
	ReusedSeats        // a witness that has forgotten a member still counts
)

// witnesses is how many a member should have (slide "Dealing with failures").
func (c *Config) witnesses() int { return 2*c.K + 1 }

// TableLimit is the most members that one peer witnesses. A settled ring needs 2k+1.
func (c *Config) TableLimit() int { return 4 * c.witnesses() }

// MinMembers is the size below which members stay although they are done, so that
// somebody is left to reclaim tickets. Small clusters keep at most half of
// their tickets that way.
func (c *Config) MinMembers() int { return max(1, min(c.witnesses(), c.Tickets/2)) }

// promise is how long a witness stands by an ALIVE: on the fastest clock, as
// long as a lease on the slowest.
func (c *Config) promise(lease float64) float64 {
	if c.Flaw == NoDriftMargin {
		return lease
	}
	return lease * (1 + c.Drift) / (1 - c.Drift)
}

// suspicion is the silence after which a member starts asking about its
// successor. Asking early is harmless, because witnesses judge for themselves.
func (c *Config) suspicion() float64 { return c.Lease/2 + c.BeatEvery - 1 }

// Majority is the quorum among so many witnesses: k+1 of 2k+1.
func Majority(witnesses int) int { return witnesses/2 + 1 }

// quorum is Majority, or one fewer if the ring was built with the given flaw.
func (c *Config) quorum(witnesses int, weakenedBy Flaw) int {
	if c.Flaw == weakenedBy {
		return max(1, Majority(witnesses)-1)
	}
	return Majority(witnesses)
}
