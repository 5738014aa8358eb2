package ring

// AppendBody appends the message's record and peers as words, or nothing if its kind has neither.
// The first word holds the record's version, its flag and the lengths of the three lists.
func (m *Message) AppendBody(words []uint64) []uint64 {
	r := &m.Record
	if r.Version == 0 && m.Peers.Len() == 0 {
		return words
	}
	counts := uint64(m.Peers.n) | uint64(r.Witnesses.n)<<8 | uint64(r.Previous.n)<<16
	if r.Committed {
		counts |= committedBit
	}
	words = append(words, uint64(r.Version)<<32|counts)
	for _, p := range m.Peers.All() {
		words = append(words, uint64(p))
	}
	if r.Version == 0 {
		return words
	}
	words = append(words, r.Member.word(), r.Next.word(), uint64(r.Ticket)<<32|uint64(r.NextTicket))
	for _, seats := range [...]*List[ID]{&r.Witnesses, &r.Previous} {
		for _, seat := range seats.All() {
			words = append(words, seat.word())
		}
	}
	return words
}

const committedBit = 1 << 24

// ReadBody fills in a blank body from the words of AppendBody.
func (m *Message) ReadBody(words []uint64) {
	if len(words) == 0 {
		return
	}
	r, counts, words := &m.Record, words[0], words[1:]
	m.Peers.n, r.Witnesses.n, r.Previous.n = int32(uint8(counts)), int32(uint8(counts>>8)), int32(uint8(counts>>16))
	r.Version, r.Committed = uint32(counts>>32), counts&committedBit != 0
	for i := range m.Peers.All() {
		m.Peers.items[i], words = Peer(words[0]), words[1:]
	}
	if r.Version == 0 {
		return
	}
	r.Member, r.Next, r.Ticket, r.NextTicket = idOf(words[0]), idOf(words[1]), int32(words[2]>>32), int32(words[2])
	words = words[3:]
	for _, seats := range [...]*List[ID]{&r.Witnesses, &r.Previous} {
		for i := range seats.All() {
			seats.items[i], words = idOf(words[0]), words[1:]
		}
	}
}

func (id ID) word() uint64 { return uint64(id.Peer)<<32 | uint64(id.Serial) }

func idOf(word uint64) ID { return ID{Peer(word >> 32), uint32(word)} }
