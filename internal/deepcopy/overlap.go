package deepcopy

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// span is memory that has been copied. Two that overlap would no longer share memory in the copy.
type span struct {
	start, end uintptr
	field      *referringField
}

// addSpan records the elements that a slice or a pointer leads to.
func (c *copier) addSpan(v reflect.Value, elements int) {
	if size := uintptr(elements) * v.Type().Elem().Size(); c.checking && size > 0 {
		c.spans = append(c.spans, span{v.Pointer(), v.Pointer() + size, c.field})
	}
}

func firstOverlap(spans []span) error {
	slices.SortFunc(spans, func(a, b span) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Compare(b.end, a.end)
	})
	for i := 1; i < len(spans); i++ {
		if outer, inner := spans[i-1], spans[i]; inner.start < outer.end {
			return fmt.Errorf("%v cannot be copied, since it shares memory with %v; keep an index or a copy in it, "+
				"or tag it `clone:\"drop\"` if it is scratch space, or `clone:\"share\"` if the memory never changes", inner.field, outer.field)
		}
	}
	return nil
}

// fieldName leaves out the arguments of a generic type, which can fill a line.
func fieldName(t reflect.Type, f reflect.StructField) string {
	if t.Name() == "" {
		return f.Name
	}
	owner, _, _ := strings.Cut(t.String(), "[")
	return owner + "." + f.Name
}

func (f *referringField) String() string {
	if f == nil {
		return "the whole state"
	}
	return "the field " + f.name
}
