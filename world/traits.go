package world

import (
	"slices"
)

// traits are what a peer is born with.
type traits struct {
	rate  float32
	kind  uint16
	grade uint8
}

// traitSource gives newcomers their traits.
type traitSource struct {
	populationRand *Rand
	// capacityCDF is the running total of the weights of capacities 1, 2, ...
	capacityCDF []float64 `clone:"share"`
	drawn       int
}

func (w *World) initTraits() {
	c := w.settings
	w.populationRand = w.Stream("population")
	if c.Data.Population.Len() > 0 {
		return
	}
	w.capacityCDF = make([]float64, c.Population.MaxCapacity)
	total := 0.0
	for i := range w.capacityCDF {
		total += c.Population.Weight(i + 1)
		w.capacityCDF[i] = total
	}
}

func (w *World) drawTraits() traits {
	kind := w.populationRand.IntN(len(w.members))
	if w.settings.Population.Typing == "round-robin" {
		kind = w.drawn % len(w.members)
	}
	listed, capacity := w.drawRow()
	if listed >= 0 {
		kind = listed
	}
	w.drawn++
	rate := float32(capacity / w.settings.Data.Workload.MeanCost())
	return traits{rate, uint16(kind), w.settings.Grades().Of(rate)}
}

// drawRow returns a capacity, and a type or -1. The first peers take the rows of a file in order, and later ones at random.
func (w *World) drawRow() (kind int, capacity float64) {
	list := w.settings.Data.Population
	switch {
	case list.Len() == 0:
		point := (1 - w.populationRand.Float64()) * w.capacityCDF[len(w.capacityCDF)-1]
		index, _ := slices.BinarySearch(w.capacityCDF, point)
		return -1, float64(index + 1)
	case w.drawn < w.settings.Peers:
		return list.Peer(w.drawn % list.Len())
	}
	return list.Peer(w.populationRand.IntN(list.Len()))
}

// TypeName names a service type as a spreadsheet does its columns: A to Z, then AA.
func TypeName(kind int) string {
	name := string(rune('A' + kind%26))
	if kind >= 26 {
		return TypeName(kind/26-1) + name
	}
	return name
}
