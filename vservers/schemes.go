package vservers

import "slices"

// A Scheme is a way for senders and receivers to find each other.
type Scheme struct {
	Name, About string
	// Reconstructed marks a scheme written from its usual description, without its paper's text.
	Reconstructed bool

	// A peer follows one rule once a period, and the other after a transfer or an alarm.
	periodically, urgently func(*peer, *context)
	// alarm, if set, gives the utilization whose crossing wakes a peer.
	alarm func(*env, *host) float64
	// prefer, if set, reorders a sender's replies, which come nearest first.
	prefer func(*env, []response)
	// match, if set, is what a directory does once a period.
	match func(*directory, *context)
}

var schemes = []Scheme{
	{
		Name: "domain", About: "the paper's: a sender tries its neighbours, nearest first",
		periodically: (*peer).probeDomain, urgently: (*peer).probeDomain,
	},
	{
		Name: "roomiest", About: "ours: a sender acts at once and tries the roomiest neighbour first",
		periodically: (*peer).probeDomain, urgently: (*peer).probeDomain, prefer: (*env).roomiestFirst,
		alarm: (*env).upper,
	},
	{
		Name: "one-to-one", About: "Rao's: a light peer offers itself to one other", Reconstructed: true,
		periodically: (*peer).volunteer,
	},
	{
		Name: "one-to-many", About: "Rao's: a heavy peer asks a directory of light ones", Reconstructed: true,
		periodically: (*peer).registerOrAsk, urgently: (*peer).askDirectory,
	},
	{
		Name: "many-to-many", About: "Rao's: directories pack shed servers by best fit", Reconstructed: true,
		periodically: (*peer).reportIfUneven, match: (*directory).packTightly,
	},
	{
		Name: "directories", About: "Godfrey's: directories level utilization, at once in an emergency", Reconstructed: true,
		periodically: (*peer).compareDirectories, urgently: (*peer).raiseEmergency, match: (*directory).packEvenly,
		alarm: func(*env, *host) float64 { return 1 },
	},
	{Name: "none", About: "no balancing"},
}

func schemeNamed(name string) *Scheme {
	return &schemes[slices.IndexFunc(schemes, func(s Scheme) bool { return s.Name == name })]
}
