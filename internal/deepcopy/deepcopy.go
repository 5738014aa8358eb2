// Package deepcopy copies a simulation's state, whatever protocols it holds.
//
// Unlike general cloning libraries it moves pointer-free data as one block,
// which is nearly all of a world, and it reports the bytes it took, by which
// rewinding bounds its memory.
//
// The state must be plain data. Pointers may form cycles, but must point at
// whole allocations, not into a slice or a struct; slices must not
// overlap. A struct field tagged `clone:"share"` is not copied, and a slice tagged
// `clone:"shallow"` is copied without what its elements point at: both suit
// data that never changes. A field tagged `clone:"drop"` is zero in the copy,
// which suits scratch space.
package deepcopy

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// Of returns a copy of *v and its approximate size. It panics on a function or
// a channel, whose hidden state would be shared between the copies.
func Of[T any](v *T) (clone *T, bytes int) {
	c := copier{copies: map[pointee]reflect.Value{}}
	c.detach(reflect.ValueOf(&v).Elem())
	if c.err != nil {
		panic(c.err)
	}
	return v, c.bytes
}

// Checked is Of, but returns an error that names the fields of any state that is not plain data.
func Checked[T any](v *T) (clone *T, bytes int, err error) {
	c := copier{copies: map[pointee]reflect.Value{}, checking: true}
	c.detach(reflect.ValueOf(&v).Elem())
	if err := cmp.Or(c.err, firstOverlap(c.spans)); err != nil {
		return nil, 0, err
	}
	return v, c.bytes, nil
}

type pointee struct {
	address unsafe.Pointer
	of      reflect.Type
}

type copier struct {
	copies map[pointee]reflect.Value
	bytes  int
	field  *referringField // the innermost that is being copied
	err    error

	checking bool
	spans    []span
}

// detach replaces everything that the addressable v refers to with copies.
func (c *copier) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		outer, fields := c.field, referringFields(v.Type())
		for i := range fields {
			f := &fields[i]
			c.field = f
			field := reflect.NewAt(f.of, unsafe.Add(v.Addr().UnsafePointer(), f.offset)).Elem()
			switch f.tag {
			case "shallow":
				c.copySlice(field)
			case "drop":
				field.SetZero()
			default:
				c.detach(field)
			}
		}
		c.field = outer
	case reflect.Slice:
		c.copySlice(v)
		c.detachElements(v)
	case reflect.Array:
		c.detachElements(v)
	case reflect.Pointer, reflect.Map:
		if !v.IsNil() {
			c.detachShared(v)
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(c.copyOf(v.Elem()))
		}
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if !v.IsNil() && c.err == nil {
			c.err = fmt.Errorf("%v cannot be copied, since it holds a %s; tag it `clone:\"share\"` if that has no state of its own", c.field, v.Type())
		}
	}
}

func (c *copier) copyOf(v reflect.Value) reflect.Value {
	if !refers(v.Type()) {
		return v
	}
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	c.detach(fresh)
	return fresh
}

// copySlice keeps the capacity, which a protocol may use as a bound.
func (c *copier) copySlice(v reflect.Value) {
	if v.Cap() == 0 {
		return
	}
	c.addSpan(v, v.Len())
	fresh := reflect.MakeSlice(v.Type(), v.Len(), v.Cap())
	reflect.Copy(fresh, v)
	v.Set(fresh)
	c.bytes += v.Cap() * int(v.Type().Elem().Size())
}

func (c *copier) detachElements(v reflect.Value) {
	if v.Len() > 0 && refers(v.Type().Elem()) {
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	}
}

// detachShared copies a pointer's target or a map once, however many hold it.
func (c *copier) detachShared(v reflect.Value) {
	t := v.Type()
	original := pointee{v.UnsafePointer(), t}
	fresh, done := c.copies[original]
	switch {
	case done:
	case t.Kind() == reflect.Pointer:
		c.addSpan(v, 1)
		fresh = reflect.New(t.Elem())
		c.copies[original] = fresh
		fresh.Elem().Set(v.Elem())
		c.detach(fresh.Elem())
		c.bytes += int(t.Elem().Size())
	default:
		fresh = reflect.MakeMapWithSize(t, v.Len())
		c.copies[original] = fresh
		for key, value := range v.Seq2() {
			fresh.SetMapIndex(c.copyOf(key), c.copyOf(value))
		}
		c.bytes += mapBytes(v)
	}
	v.Set(fresh)
}

// refers reports whether a value of the type can lead to changeable memory outside itself.
func refers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		return len(referringFields(t)) > 0
	case reflect.Array:
		return refers(t.Elem())
	case reflect.Slice, reflect.Pointer, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	}
	return false
}

type referringField struct {
	of     reflect.Type
	offset uintptr
	tag    string
	name   string
}

var fieldsByType sync.Map

func referringFields(t reflect.Type) []referringField {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]referringField)
	}
	var fields []referringField
	for i := range t.NumField() {
		f := t.Field(i)
		if tag := f.Tag.Get("clone"); tag != "share" && refers(f.Type) {
			fields = append(fields, referringField{f.Type, f.Offset, tag, fieldName(t, f)})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
