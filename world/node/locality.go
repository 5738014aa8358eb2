package node

import (
	"fmt"
	"reflect"
	"sync"
)

// checked saves walking the same types for each of a sweep's worlds.
var checked sync.Map

// checkLocality panics unless a message is self-contained, and a node and its
// environment lead neither to the whole world nor to another node.
func checkLocality[N, M, E any]() {
	key := reflect.TypeFor[Layer[N, M, E]]()
	if _, done := checked.Load(key); done {
		return
	}
	node, message, env := reflect.TypeFor[N](), reflect.TypeFor[M](), reflect.TypeFor[E]()
	if path := find(message, sharesMemory, map[reflect.Type]bool{}); path != "" {
		panic(fmt.Sprintf("node: a message must not share memory with its sender, but %s does; send lists with SendWith", message.String()+path))
	}
	seesOthers := func(t reflect.Type) bool {
		return holdsMany(t) && find(t.Elem(), func(t reflect.Type) bool { return t == node }, map[reflect.Type]bool{}) != "" ||
			t.Kind() == reflect.Pointer && t.Elem() == node || t == reflect.TypeFor[Network]() ||
			t.Implements(reflect.TypeFor[interface{ Live() []Peer }]()) || t.Implements(reflect.TypeFor[Queues]())
	}
	for _, root := range []reflect.Type{node, env} {
		if path := find(root, seesOthers, map[reflect.Type]bool{}); path != "" {
			panic(fmt.Sprintf("node: a node must know only its own state, but %s leads to other peers'", root.String()+path))
		}
	}
	checked.Store(key, true)
}

func holdsMany(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

func sharesMemory(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	}
	return false
}

// find returns the path of fields by which t leads to a forbidden type, or "".
func find(t reflect.Type, forbidden func(reflect.Type) bool, seen map[reflect.Type]bool) string {
	if forbidden(t) {
		return " (" + t.String() + ")"
	}
	if seen[t] {
		return ""
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return find(t.Elem(), forbidden, seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if path := find(f.Type, forbidden, seen); path != "" {
				return "." + f.Name + path
			}
		}
	}
	return ""
}
