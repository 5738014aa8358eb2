// Command peerscope runs peer-to-peer protocols on one simulated population
// and shows them live in a terminal.
package main

import "peerscope/cli"

func main() { cli.Main() }
