package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peerscope/world/node"
)

// Changes lists what a message changed, in few words.
func Changes(r *node.Record) string {
	parts := make([]string, len(r.Changes))
	for i, c := range r.Changes {
		parts[i] = c.Name + " " + difference(c.Before, c.After)
	}
	return strings.Join(parts, "; ")
}

// difference gives both values or, of long lists, what came and what went.
func difference(before, after string) string {
	const short = 20
	old, oldHidden := shownItems(before)
	now, nowHidden := shownItems(after)
	if len(before) <= short && len(after) <= short || len(old) < 2 && len(now) < 2 {
		return cmp.Or(before, "none") + " → " + cmp.Or(after, "none")
	}
	if strings.HasPrefix(before, "[") && len(old) == len(now) && oldHidden == nowHidden {
		if replaced := replacements(old, now); len(replaced) == 1 || len(replaced) == 2 {
			return strings.Join(replaced, ", ")
		}
	}
	parts := slices.Concat(listed("+", absent(now, old, oldHidden > 0)), listed("−", absent(old, now, nowHidden > 0)))
	switch {
	case len(parts) > 0:
		return strings.Join(parts, ", ")
	case oldHidden+nowHidden > 0:
		return fmt.Sprintf("now %d entries", len(now)+nowHidden)
	}
	return "rearranged"
}

// replacements lists the places at which two lists of one length differ.
func replacements(old, now []string) (parts []string) {
	for i := range now {
		if old[i] != now[i] {
			parts = append(parts, fmt.Sprintf("[%d] %s → %s", i, old[i], now[i]))
		}
	}
	return parts
}

// absent returns the items of a list that another lacks. If the other is cut short,
// it leaves out those at the list's end, which may only have crossed the cut.
func absent(list, other []string, otherIsCut bool) []string {
	for otherIsCut && len(list) > 0 && !slices.Contains(other, list[len(list)-1]) {
		list = list[:len(list)-1]
	}
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(other, item) })
}

// listed names a few items after a sign, and counts many.
func listed(sign string, items []string) []string {
	const most = 3
	switch {
	case len(items) == 0:
		return nil
	case len(items) > most:
		return []string{fmt.Sprintf("%s %d entries", sign, len(items))}
	}
	return []string{sign + " " + strings.Join(items, " ")}
}

// shownItems splits a list that may end in a count of further items, as in "a b c +4".
func shownItems(list string) (shown []string, hidden int) {
	shown = items(list)
	if len(shown) < 2 || !strings.HasPrefix(shown[len(shown)-1], "+") {
		return shown, 0
	}
	hidden, err := strconv.Atoi(shown[len(shown)-1])
	if err != nil {
		return shown, 0
	}
	return shown[:len(shown)-1], hidden
}

// items splits a list at the spaces that are in no inner bracket.
func items(list string) []string {
	if strings.HasPrefix(list, "[") {
		list = strings.TrimSuffix(list[1:], "]")
	}
	var all []string
	depth, start := 0, 0
	for i, letter := range list + " " {
		switch {
		case letter == '[' || letter == '{':
			depth++
		case letter == ']' || letter == '}':
			depth--
		case letter == ' ' && depth == 0:
			if i > start {
				all = append(all, list[start:i])
			}
			start = i + 1
		}
	}
	return all
}
