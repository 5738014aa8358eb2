// Package prefetch asks the processor for memory that will be read soon, so
// that the waits overlap. It changes nothing but speed.
package prefetch

import (
	"math"
	"unsafe"
)

// Rows asks for the first bytes of some rows of a table, whose rows are each a
// number of elements long. The low 32 bits of a key are a row's number, which may
// be out of range. It takes many, because a call into assembly is dear.
func Rows[T any](table []T, each int, bytes uintptr, keys []uint64) {
	first := unsafe.SliceData(table)
	fetch(unsafe.Pointer(first), uintptr(each)*unsafe.Sizeof(*first), bytes, math.MaxUint32, keys)
}

// Addresses asks for the first bytes at each address, which need not be valid.
func Addresses(bytes uintptr, addresses []uint64) { fetch(nil, 1, bytes, math.MaxUint64, addresses) }
