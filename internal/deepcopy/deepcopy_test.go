package deepcopy

import (
	"reflect"
	"testing"
)

type node struct {
	next     *node
	lists    [2][][]int
	byName   map[string]*node
	anything any
	fixed    []int   `clone:"share"`
	rows     [][]int `clone:"shallow"`
}

func build() *node {
	n := &node{lists: [2][][]int{{{1}}, {{2}}}, fixed: []int{3}, rows: [][]int{{4}}}
	n.next, n.byName = n, map[string]*node{"self": n}
	n.anything = node{lists: [2][][]int{{{5}}}}
	return n
}

func TestCopyIsEqualAndApart(t *testing.T) {
	original := build()
	clone, bytes := Of(original)
	if !reflect.DeepEqual(clone, original) || clone.next != clone || clone.byName["self"] != clone || bytes == 0 {
		t.Fatal("the copy has another shape")
	}
	if &clone.fixed[0] != &original.fixed[0] || &clone.rows[0][0] != &original.rows[0][0] {
		t.Error("tagged data was copied")
	}
	clone.lists[1][0][0], clone.rows[0], clone.byName["new"] = 9, nil, nil
	clone.anything.(node).lists[0][0][0] = 9
	if !reflect.DeepEqual(original, build()) {
		t.Error("changing the copy changed the original")
	}
}

func TestFunctionsAreRefused(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a closure was copied")
		}
	}()
	Of(&node{anything: func() {}})
}
