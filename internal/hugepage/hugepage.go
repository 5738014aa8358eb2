// Package hugepage asks the system to back large tables with huge pages.
// Simulated peers read each other's state at random, and with small pages most
// of that time goes to translating addresses.
package hugepage

import "unsafe"

const size = 2 << 20

// Advise applies to the whole capacity of s. It is a hint, which changes nothing but speed.
func Advise[T any](s []T) {
	var item T
	if bytes := cap(s) * int(unsafe.Sizeof(item)); bytes >= size {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), bytes))
	}
}

// Make is make for a large table that is read at random.
func Make[T any](length int) []T {
	table := make([]T, length)
	Advise(table)
	return table
}
