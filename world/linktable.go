package world

// linkTable stores every peer's links. Most peers have few, which lie in the
// table itself: one cache line a peer, in the order of the slots.
type linkTable struct {
	lists  []linkList // by slot
	long   [][]Link
	unused []int32 // places in long
}

type linkList struct {
	count int32
	long  int32 // its place in the table's long lists, while count exceeds few
	few   [7]Link
}

func (t *linkTable) of(slot int) []Link {
	if slot >= len(t.lists) {
		return nil
	}
	list := &t.lists[slot]
	if int(list.count) <= len(list.few) {
		return list.few[:list.count]
	}
	return t.long[list.long]
}

func (t *linkTable) add(slot int, l Link) {
	list := &t.lists[slot]
	switch count := int(list.count); {
	case count < len(list.few):
		list.few[count] = l
	case count == len(list.few):
		list.long = t.takeLong()
		t.long[list.long] = append(t.long[list.long][:0], list.few[:]...)
		fallthrough
	default:
		t.long[list.long] = append(t.long[list.long], l)
	}
	list.count++
}

func (t *linkTable) takeLong() int32 {
	if last := len(t.unused) - 1; last >= 0 {
		place := t.unused[last]
		t.unused = t.unused[:last]
		return place
	}
	t.long = append(t.long, make([]Link, 0, 16))
	return int32(len(t.long) - 1)
}

// cut keeps the first count links.
func (t *linkTable) cut(slot, count int) {
	list := &t.lists[slot]
	if int(list.count) > len(list.few) {
		t.long[list.long] = t.long[list.long][:count]
		if count <= len(list.few) {
			copy(list.few[:], t.long[list.long])
			t.unused = append(t.unused, list.long)
		}
	}
	list.count = int32(count)
}
