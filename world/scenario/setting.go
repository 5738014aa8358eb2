package scenario

import "peerscope/internal/tomlfile"

// Setting is one key of a scenario. It comes from a struct field's tags:
//
//	key    its name; a field without one is no setting
//	help   its meaning, in a sentence or two
//	range  "low..high" for numbers, both ends allowed
//	oneof  the words allowed, with spaces between
//	live   "true" if a set event may change it during a run
//	layer  "true" if the string names a protocol to run beneath this one
//
// A field is a bool, an int, a float64, a string, a list of these, or a struct
// or list of structs that is tagged in the same way.
type Setting = tomlfile.Setting

// SettingError is a bad value, with the path of its key.
type SettingError = tomlfile.SettingError

// Invalid returns the error for the setting with the given full key.
func Invalid(key, format string, args ...any) error { return tomlfile.Invalid(key, format, args...) }
