package sheet

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// PopulationOptions are a user's answers about a table of peers, and its limits.
type PopulationOptions struct {
	TypeColumn, CapacityColumn  string
	Peers                       Peers
	LeastCapacity, MostCapacity float64
	MostTypes                   int
}

// Population reads a row for each peer. It returns their capacities, each after
// its type if the table has any, and the peers' names if it gives any. The sheet comes from Cells.
func (s *Sheet) Population(o PopulationOptions) (Numbers, []string, error) {
	peers, types, capacities, err := s.populationColumns(o)
	if err != nil {
		return Numbers{}, nil, err
	}
	if s.Rows() > o.Peers.Most {
		return Numbers{}, nil, fmt.Errorf("it has %d peers, and the limit is %d", s.Rows(), o.Peers.Most)
	}
	values, _, err := capacities.Numbers()
	if err != nil {
		return Numbers{}, nil, err
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return !(v >= o.LeastCapacity && v <= o.MostCapacity) }); i >= 0 {
		return Numbers{}, nil, capacities.Errorf(i, "is no capacity from %.6f to %.0f", o.LeastCapacity, o.MostCapacity)
	}
	taken := fmt.Sprintf("took %s with the capacities in %v (%v to %v)", counted(s.Rows(), "peer", "peers"), capacities, fourDigits(slices.Min(values)), fourDigits(slices.Max(values)))
	columns := [][]float64{values}
	if types != nil {
		kinds, how, err := types.types(o.MostTypes)
		if err != nil {
			return Numbers{}, nil, err
		}
		taken, columns = taken+" and "+how, [][]float64{kinds, values}
	}
	s.noteColumns(taken, []*Column{peers, types, capacities})
	n, err := s.placeRows(peers, o.Peers)
	if err != nil {
		return Numbers{}, nil, err
	}
	list := Numbers{make([]float64, s.Rows()*len(columns)), len(columns)}
	for i, peer := range n.peers {
		for j, column := range columns {
			list.Values[peer*list.Width+j] = column[i]
		}
	}
	return list, n.names, nil
}

func (s *Sheet) populationColumns(o PopulationOptions) (peers, types, capacities *Column, err error) {
	if err := s.findRecords("type", "capacity"); err != nil {
		return nil, nil, nil, err
	}
	types, typeErr := s.field("type_column", o.TypeColumn, "type")
	capacities, capacityErr := s.field("capacity_column", o.CapacityColumn, "capacity")
	if err := errors.Join(typeErr, capacityErr); err != nil {
		return nil, nil, nil, err
	}
	// The column is optional, so if two are headed peer, neither is taken.
	peers, _ = s.field("", "", "peer")
	if peers == types || peers == capacities {
		peers = nil
	}
	if !s.isHeaded() && len(s.Columns) == 2 && o.TypeColumn == "" && o.CapacityColumn == "" {
		return nil, s.Columns[0], s.Columns[1], nil
	}
	if capacities == nil {
		capacities, err = s.onlyColumn("capacity_column", "capacities", ofKind(s.others(peers, types), Number))
		if err != nil {
			return nil, nil, nil, err
		}
	}
	if spare := s.others(peers, capacities); types == nil && o.TypeColumn == "" && len(spare) > 0 {
		return nil, nil, nil, s.ask("type_column", append(names(spare), None), "no column is headed type")
	}
	return peers, types, capacities, checkDistinct(types, capacities)
}

// types numbers a column's labels from 0: by size if they are numbers, and else as they appear.
func (c *Column) types(most int) (kinds []float64, how string, err error) {
	cells, err := c.filled("type")
	if err != nil {
		return nil, "", err
	}
	for i, cell := range cells {
		cells[i] = foldName(cell)
	}
	labels, places := distinct(cells)
	if len(labels) > most {
		return nil, "", fmt.Errorf("%v has %d types, and the limit is %d", c, len(labels), most)
	}
	numbers := wholeNumbers(labels, math.MaxInt32)
	sorted := sortedSet(numbers)
	kinds = make([]float64, len(cells))
	for i, place := range places {
		if numbers != nil {
			place, _ = slices.BinarySearch(sorted, numbers[place])
		}
		kinds[i] = float64(place)
	}
	if numbers != nil {
		labels = labels[:0]
		for _, number := range sorted {
			labels = append(labels, fmt.Sprint(number))
		}
	}
	how = fmt.Sprintf("%s in %v", counted(len(labels), "type", "types"), c)
	if numbers == nil || sorted[len(sorted)-1] != len(sorted)-1 {
		how += ", numbered from 0 in the order " + quoteList(labels)
	}
	return kinds, how, nil
}

// placeRows gives each row the peer that its column names or, without one, the next.
func (s *Sheet) placeRows(peers *Column, known Peers) (numbering, error) {
	if peers == nil {
		return numbering{peers: sequence(s.Rows())}, nil
	}
	mentions, err := peers.filled("peer")
	if err != nil {
		return numbering{}, err
	}
	known.Count, known.Fixed, known.Rows = s.Rows(), false, 0 // every peer needs a row here
	n, err := s.numberPeers(mentions, known, s.Line)
	if err != nil {
		return n, err
	}
	lines := make([]int, n.count)
	for i, peer := range n.peers {
		if lines[peer] != 0 {
			return n, peers.Errorf(i, "is on line %d too", lines[peer])
		}
		lines[peer] = s.Line(i)
	}
	if absent := slices.Index(lines, 0); absent >= 0 {
		return n, fmt.Errorf("it has no row for %.40q of %s", known.Names[absent], known.NamedBy)
	}
	return n, nil
}
