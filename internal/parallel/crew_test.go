package parallel

import (
	"errors"
	"strings"
	"testing"
)

func breakSecondPart(part int) {
	if part == 1 {
		panic("broken")
	}
}

func TestCrewKeepsTheStackOfAPanic(t *testing.T) {
	crew := NewCrew(2)
	defer crew.Dismiss()
	err := Protect(func() error {
		crew.Do(breakSecondPart)
		return nil
	})
	p, ok := errors.AsType[*Panic](err)
	if !ok || p.Value != "broken" {
		t.Fatalf("got %v", err)
	}
	if !strings.Contains(string(p.Stack), "breakSecondPart") {
		t.Errorf("the stack does not show where it began:\n%s", p.Stack)
	}
}
