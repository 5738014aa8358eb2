package sheet

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Names is the word of read_as which says that numbers are only the peers' names.
const Names = "names"

// Peers is what is known of the peers before a file is read.
type Peers struct {
	// Names are what an earlier file, NamedBy, called peers 0, 1 and so on.
	Names   []string
	NamedBy string
	// Count is the size of the population, and Fixed says that the file may not change it.
	Count int
	Fixed bool
	// Rows is the size of the latency matrix, whose row i is peer i.
	Rows int
	// Most is the largest population.
	Most int
}

// numbering is the peer that each mention in a file stands for.
type numbering struct {
	peers []int
	// names are what the file calls peers 0, 1 and so on, unless it uses their numbers.
	names []string
	count int // above every number
}

// foldName returns a name without what people vary by accident: case, the form of its letters and a full stop.
func foldName(name string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
}

// noteLookalikes points out two names that may be meant as one. They stay apart, since case may be all that tells identifiers apart.
func (s *Sheet) noteLookalikes(names []string, line func(name int) int) {
	first := make(map[string]int, len(names))
	for i, name := range names {
		if twin, seen := first[foldName(name)]; seen {
			s.note("took %.40q on line %d and %.40q on line %d as two peers, though they look alike", names[twin], line(twin), name, line(i))
			return
		}
		first[foldName(name)] = i
	}
}

// wholeNumber reads 7, 7.0, 7e+00 and p7.
func wholeNumber(text string) (float64, bool) {
	n, ok := parseNumber(strings.TrimPrefix(text, "p"), '.')
	return n, ok && n >= 0 && n == math.Trunc(n)
}

// wholeNumbers returns nil unless all the texts are numbers below a bound.
func wholeNumbers(texts []string, bound int) []int {
	numbers := make([]int, len(texts))
	for i, text := range texts {
		n, ok := wholeNumber(text)
		if !ok || n >= float64(bound) {
			return nil
		}
		numbers[i] = int(n)
	}
	return numbers
}

// numberPeers finds the peer of each mention: by an earlier file's names, by
// its number, or else by the order of the names. Line gives a mention's line.
func (s *Sheet) numberPeers(mentions []string, known Peers, line func(mention int) int) (numbering, error) {
	different, places := distinct(mentions)
	if len(different) > known.Most {
		return numbering{}, fmt.Errorf("it names %d peers, and the limit is %d", len(different), known.Most)
	}
	n, lineOf := numbering{peers: places}, func(name int) int { return line(slices.Index(places, name)) }
	assigned, unknown := byName(different, known.Names)
	numbers := wholeNumbers(different, known.Most)
	switch {
	case unknown < 0:
		if !slices.Equal(assigned, numbers) {
			s.note("found its peers by their names in %s", known.NamedBy)
		}
	case numbers != nil && !s.readsAs(Names):
		var beyond int
		assigned, beyond = s.byNumber(numbers, known)
		if beyond >= 0 {
			return n, fmt.Errorf("line %d: there is no peer %s; peers are numbered from 0 to %d. Raise peers or, if the numbers are only names, set %s to %q",
				lineOf(beyond), different[beyond], known.Count-1, s.key("read_as"), Names)
		}
	case slices.ContainsFunc(assigned, func(peer int) bool { return peer >= 0 }) && numbers == nil:
		return n, fmt.Errorf("line %d: %.40q is not among the names in %s, as other peers of this file are", lineOf(unknown), different[unknown], known.NamedBy)
	default:
		if i := strayWord(different); i >= 0 && !s.readsAs(Names) {
			return n, fmt.Errorf("line %d: %.40q is not a peer's number, as the others are; if all are only names, set %s to %q",
				lineOf(i), different[i], s.key("read_as"), Names)
		}
		assigned = s.inOrderOfNames(different, numbers)
		s.noteLookalikes(different, lineOf)
	}
	for i, place := range places {
		n.peers[i] = assigned[place]
	}
	n.count = slices.Max(assigned) + 1
	if unknown >= 0 && !slices.Equal(assigned, numbers) {
		n.names = make([]string, n.count)
		for i, peer := range assigned {
			n.names[peer] = different[i]
		}
	}
	return n, nil
}

// strayWord returns a name that is no number though most are, or -1.
func strayWord(names []string) int {
	stray, strays := -1, 0
	for i, name := range slices.Backward(names) {
		if _, ok := wholeNumber(name); !ok || name[0] == 'p' {
			stray, strays = i, strays+1
		}
	}
	if 2*strays > len(names) {
		return -1
	}
	return stray
}

// byName returns each name's place among the known ones or -1, and the first that has none or -1.
func byName(names, known []string) (places []int, unknown int) {
	index := make(map[string]int, len(known))
	for i, name := range slices.Backward(known) {
		index[name] = i + 1
	}
	for _, name := range names {
		places = append(places, index[name]-1)
	}
	return places, slices.Index(places, -1)
}

// byNumber takes numbers as the peers' own if they fit the population or the matrix, or
// run from 0 without a gap. It renumbers others from 0, except that a fixed population
// takes only those that run from 1: beyond is then the first that does not fit, and else -1.
func (s *Sheet) byNumber(numbers []int, known Peers) (peers []int, beyond int) {
	sorted := sortedSet(numbers)
	first, last := sorted[0], sorted[len(sorted)-1]
	unbroken := last-first == len(sorted)-1
	switch {
	case last < known.Count || unbroken && first == 0:
		return numbers, -1
	case known.Fixed && (!unbroken || first != 1):
		return nil, slices.IndexFunc(numbers, func(n int) bool { return n >= known.Count })
	case last < known.Rows && (!unbroken || first != 1): // closing the gaps would move peers to other rows
		return numbers, -1
	}
	return s.inOrderOfNames(nil, numbers), -1
}

// inOrderOfNames numbers peers by the size of their numbers if they have any, and else as they appear.
func (s *Sheet) inOrderOfNames(names []string, numbers []int) []int {
	if numbers == nil {
		s.note("numbered its %d peers from 0 as they appear, so %.40q is peer 0", len(names), names[0])
		return sequence(len(names))
	}
	sorted := sortedSet(numbers)
	peers := make([]int, len(numbers))
	for i, number := range numbers {
		peers[i], _ = slices.BinarySearch(sorted, number)
	}
	s.note("numbered its %d peers from 0 in ascending order, so its %d is peer 0 and its %d is peer %d", len(sorted), sorted[0], sorted[len(sorted)-1], len(sorted)-1)
	return peers
}
