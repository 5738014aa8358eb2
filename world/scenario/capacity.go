package scenario

import "math"

// Capacities returns the least and the most capacity that a peer can have, and whether all are whole numbers.
func (c *Config) Capacities() (least, most float64, whole bool) {
	if l := c.Data.Population; l.Len() > 0 {
		return l.least, l.most, l.whole
	}
	least, most = 1, float64(c.Population.MaxCapacity)
	if c.Population.Capacity == "equal" {
		least = most
	}
	return least, most, true
}

// Grades maps rates to whole numbers from 1 to 255, for a protocol that counts
// by capacity, as Myconet counts links. Its value is the rate of grade 1.
type Grades float64

// Grades leaves whole capacities up to 255 as they are. Others are scaled so
// that the largest fits, but never so far that the least falls below grade 1.
func (c *Config) Grades() Grades {
	least, most, _ := c.Capacities()
	return Grades(min(least, max(1, most/math.MaxUint8)) / c.Data.Workload.MeanCost())
}

// Of returns the grade of a rate.
func (g Grades) Of(rate float32) uint8 {
	return uint8(min(max(math.Round(float64(rate)/float64(g)), 1), math.MaxUint8))
}

// MostRate returns the most requests that a peer serves in a cycle, at their mean cost.
func (c *Config) MostRate() float64 {
	_, most, _ := c.Capacities()
	return most / c.Data.Workload.MeanCost()
}

func (c *Config) meanCapacity() float64 {
	var sum, weights float64
	if list := c.Data.Population; list.Len() > 0 {
		for i := range min(list.Len(), c.Peers) {
			_, capacity := list.Peer(i)
			sum, weights = sum+capacity, weights+1
		}
		return sum / weights
	}
	for capacity := 1; capacity <= c.Population.MaxCapacity; capacity++ {
		weight := c.Population.Weight(capacity)
		sum, weights = sum+weight*float64(capacity), weights+weight
	}
	return sum / weights
}

// Weight is in proportion to the chance of a capacity from 1 to MaxCapacity.
func (p *PopulationConfig) Weight(capacity int) float64 {
	switch {
	case p.Capacity == "power":
		return math.Pow(float64(capacity), -p.Exponent)
	case p.Capacity == "uniform" || capacity == p.MaxCapacity:
		return 1
	}
	return 0
}
