package world

// FindAll returns every running protocol that is a P, in the order in which they step.
func FindAll[P any](w *World) []P {
	var found []P
	for _, r := range w.protocols {
		if p, ok := r.protocol.(P); ok {
			found = append(found, p)
		}
	}
	return found
}
