package ring

// Kind says what a message is for.
type Kind uint8

// The kinds of message.
const (
	Beat     Kind = iota // member to witness: store this record and renew my lease
	Alive                // witness to member: stored and renewed
	Update               // member to successor: your predecessors, and your pardon
	Ask                  // seeker to any member, then along the ring
	Refuse               // to the seeker: try Subject.Peer
	Offer                // coordinator to seeker: a record to start from
	Decline              // to that coordinator: no longer needed
	Ready                // joiner to coordinator: my witnesses have my record
	Exclude              // member to its successor's witnesses: fence it
	Confirm              // witness to excluder: fenced, and this is its record
	Release              // member to a successor that is leaving or helpless: stop now
	Consent              // that successor's answer: stopped, and this is my record
	Farewell             // member to predecessor: I am shutting down, and this is my record
	Gone                 // to a member whose range has been taken over
)

func (k Kind) String() string {
	return [...]string{
		"beat", "alive", "update", "ask", "refuse", "offer", "decline",
		"ready", "exclude", "confirm", "release", "consent", "farewell", "gone",
	}[k]
}

// A Message is a header and, for some kinds, a body. Each kind uses a few fields.
type Message struct {
	Header
	From, To Peer
	Record   Record
	Peers    List[Peer] // Update, Offer: the sender's R
}

// A Header is the part of a message that every kind has.
type Header struct {
	Kind     Kind
	Healthy  bool  // Beat: the sender is leased, or still joining
	Helpless bool  // Beat: the sender has long asked for a lease in vain, and would surrender
	Leaving  bool  // Beat, and the Alive that answers it; Consent
	Stays    bool  // Alive: the witness is a member, and will not leave before Subject
	Hops     uint8 // Ask
	Epoch    uint32
	Subject  ID      // the member that the message is about; for Ask, the seeker
	Seat     uint32  // Alive, Confirm: the witness's serial for Subject
	Version  uint32  // Alive: the version stored
	Stamp    float64 // Beat, Alive: when the lease would end, on the member's clock. Ask: rounds waited
	Lease    float64 // Beat: the length of lease that the member will count on
	Ballot   Ballot  // the attempt; in Update and Beat, the highest one pardoned
}

// Event is a step worth telling an observer about.
type Event uint8

// The events.
const (
	Granted     Event = iota // the node has become a member
	Committed                // its record has a new committed version
	Proposed                 // it has a new uncommitted version
	Suspected                // it has begun to exclude Other
	Confirmed                // the witness Other has confirmed
	Surrendered              // Other, which has long had no lease, has fenced itself
	Decided                  // it has proposed to take Other's range
	Reclaimed                // it has excluded Other
	HandedOver               // it has taken the range of Other, who left
	Abandoned                // it has given up excluding Other
)

// A Note reports an event. The protocol never reads one.
type Note struct {
	Event Event
	Other ID
}

// Env is a node's surroundings during one call. The caller empties Out and Notes.
type Env struct {
	Config
	Now   float64
	Out   []Message
	Notes []Note
}

// send adds a message to e.Out, for the caller to fill in before the next send.
func (n *Node) send(e *Env, kind Kind, to Peer, subject ID) *Message {
	e.Out = append(e.Out, Message{})
	m := &e.Out[len(e.Out)-1]
	m.Kind, m.Epoch, m.From, m.To, m.Subject = kind, n.Epoch, n.Self, to, subject
	return m
}

func (e *Env) note(event Event, other ID) { e.Notes = append(e.Notes, Note{event, other}) }
