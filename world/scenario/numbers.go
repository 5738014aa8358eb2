package scenario

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
)

// numbers is a table from a user's file. It never changes, so every copy of a
// scenario and of a world shares it. The zero value has no rows.
type numbers struct {
	shared *numberRows `clone:"share"`
}

type numberRows struct {
	values  []float64 // row by row
	columns int
	about   string
	digest  func() string
}

func newNumbers(values []float64, columns int, about string) numbers {
	if len(values) == 0 {
		return numbers{}
	}
	return numbers{&numberRows{values, columns, about, sync.OnceValue(func() string { return digestOf(values) })}}
}

func digestOf(values []float64) string {
	hash := sha256.New()
	var buffer []byte
	for chunk := range slices.Chunk(values, 4096) {
		buffer = buffer[:0]
		for _, value := range chunk {
			buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(value))
		}
		hash.Write(buffer)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// Len returns the number of rows.
func (n numbers) Len() int {
	if n.shared == nil {
		return 0
	}
	return len(n.shared.values) / n.shared.columns
}

func (n numbers) all() []float64 {
	if n.shared == nil {
		return nil
	}
	return n.shared.values
}

func (n numbers) row(i int) []float64 { return n.shared.values[i*n.shared.columns:][:n.shared.columns] }

// String stands for the rows wherever settings are shown or compared.
func (n numbers) String() string {
	if n.shared == nil {
		return ""
	}
	return fmt.Sprintf("%s, checksum %s", n.shared.about, n.shared.digest())
}

// MarshalJSON gives what String does, since results only have to identify their data.
func (n numbers) MarshalJSON() ([]byte, error) { return json.Marshal(n.String()) }

// AppendRows appends a line for each row, from which every number is read back exactly.
func (n numbers) AppendRows(text []byte) []byte {
	for i := range n.Len() {
		for _, value := range n.row(i) {
			format := byte('f')
			if value != 0 && value < 1e-4 {
				format = 'g'
			}
			text = append(strconv.AppendFloat(text, value, format, -1, 64), ' ')
		}
		text[len(text)-1] = '\n'
	}
	return text
}

// readRows is the inverse of AppendRows. Build checks the numbers and makes the table.
func readRows[T any](into *T, text []byte, build func(values []float64, columns int) (T, error)) error {
	values := make([]float64, 0, min(bytes.Count(text, []byte(" "))+bytes.Count(text, []byte("\n"))+1, MaxNumbers))
	columns, row := 0, 1
	for line := range bytes.Lines(text) {
		before := len(values)
		for word := range bytes.FieldsSeq(line) {
			value, err := strconv.ParseFloat(string(word), 64)
			if err != nil {
				return fmt.Errorf("row %d: %.40q is not a number", row, word)
			}
			values = append(values, value)
			if len(values) > MaxNumbers {
				return fmt.Errorf("has more than the limit of %d numbers", MaxNumbers)
			}
		}
		if len(values) == before {
			continue
		}
		if before == 0 {
			columns = len(values)
		}
		if len(values)-before != columns {
			return fmt.Errorf("row %d has %d numbers, and the first has %d", row, len(values)-before, columns)
		}
		row++
	}
	var table T
	var err error
	if len(values) > 0 {
		table, err = build(values, columns)
	}
	*into = table
	return err
}

// column says what one column of a table may hold.
type column struct {
	name          string
	least, most   float64
	whole, rising bool
}

func checkColumns(values []float64, width int, columns ...column) error {
	if width != len(columns) {
		return fmt.Errorf("a row has %d numbers, not %d", width, len(columns))
	}
	for offset, c := range columns {
		for i := offset; i < len(values); i += width {
			switch value := values[i]; {
			case !(value >= c.least && value <= c.most):
				return fmt.Errorf("row %d: %v is no %s from %v to %v", i/width+1, value, c.name, c.least, c.most)
			case c.whole && value != math.Trunc(value):
				return fmt.Errorf("row %d: the %s %v is not a whole number", i/width+1, c.name, value)
			case c.rising && i >= width && value < values[i-width]:
				return fmt.Errorf("row %d: the %s %v is less than the one before it", i/width+1, c.name, value)
			}
		}
	}
	return nil
}
