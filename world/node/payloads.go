package node

import "math/bits"

// payloads stores the words of messages in flight, without an allocation for
// each. A block has a size that is a power of two. Its first word is the
// payload's length or, while it is free, the next free block of its size.
type payloads struct {
	words []uint64
	free  [32]uint32
}

func sizeClass(length int) int { return bits.Len(uint(length)) & 31 }

// put returns the place of a copy, or 0 for no words.
func (p *payloads) put(words []uint64) uint32 {
	if len(words) == 0 {
		return 0
	}
	class := sizeClass(len(words))
	at := p.free[class]
	if at == 0 {
		at = uint32(max(1, len(p.words)))
		p.words = lengthen(p.words, int(at)+1<<class)
	}
	block := p.words[at:]
	p.free[class], block[0] = uint32(block[0]), uint64(len(words))
	copy(block[1:], words)
	return at
}

func (p *payloads) length(at uint32) int { return int(p.words[at]) }

func (p *payloads) get(at uint32) []uint64 {
	if at == 0 {
		return nil
	}
	length := p.words[at]
	return p.words[at+1:][:length:length]
}

func (p *payloads) release(at uint32) {
	free := &p.free[sizeClass(p.length(at))]
	p.words[at], *free = uint64(*free), at
}
