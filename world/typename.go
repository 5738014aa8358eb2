package world

// TypeName names a service type as a spreadsheet does its columns: A to Z, then AA.
func TypeName(kind int) string {
	name := string(rune('A' + kind%26))
	if kind >= 26 {
		return TypeName(kind/26-1) + name
	}
	return name
}
