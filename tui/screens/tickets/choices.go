package tickets

import "peerscope/tui/screen"

// Choices implements screen.Chooser.
func (v *view) Choices(*snapshot) []screen.Choice {
	return []screen.Choice{
		screen.Page(&v.page, "tickets", "charts", "ring"),
		screen.WholeNumber("cluster", "The number of the cluster on show.", &v.cluster),
		screen.WholeNumber("ticket", "The selected ticket.", &v.cursor.Index),
	}
}
