package worldtest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"

	"peerscope/world"
	"peerscope/world/node"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the expected output in transcripts")

// Verb is a transcript's command. It returns what to print.
type Verb func(w *world.World, args []string) string

// Transcripts plays each file that matches a pattern, and compares what its
// commands print with what the file expects. The flag -rewrite updates the file.
//
// A line that starts with "> " is a command, and the lines up to the next empty
// one are its output. Any other line is a comment. The commands are the given
// verbs, and:
//
//	world KEY=VALUE...   start a world
//	do ACTION KEY=VALUE...   apply an event, such as: do kill peer=3
//	skip CYCLES          run without printing
//	run CYCLES [KIND...] run, and print the messages that arrive: of those kinds
//	                     or, with -KIND, of all others. A kind's spaces are dashes.
//	metrics NAME...      print metrics of the last cycle
func Transcripts(t *testing.T, pattern string, verbs map[string]Verb) {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no transcript matches %s", pattern)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			want := strings.ReplaceAll(string(text), "\r\n", "\n") // as git may check it out
			got := (&player{t: t, verbs: verbs}).play(want)
			if *rewrite {
				err = os.WriteFile(file, []byte(got), 0o666)
			} else if got != want {
				err = fmt.Errorf("the transcript differs; -rewrite accepts this:\n%s", got)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

type player struct {
	t     *testing.T
	verbs map[string]Verb
	w     *world.World
}

func (p *player) play(transcript string) string {
	var out strings.Builder
	inOutput := false
	for line := range strings.Lines(transcript) {
		command, isCommand := strings.CutPrefix(line, "> ")
		inOutput = isCommand || inOutput && line != "\n"
		if isCommand {
			out.WriteString(line + p.run(strings.Fields(command)))
		} else if !inOutput {
			out.WriteString(line)
		}
	}
	return out.String()
}

func (p *player) run(words []string) string {
	if len(words) == 0 || p.w == nil && words[0] != "world" && p.verbs[words[0]] == nil {
		p.t.Fatalf(`a transcript needs a command after each ">", and "world" as the first, not %q`, words)
	}
	verb, args := words[0], words[1:]
	if len(args) == 0 && slices.Contains([]string{"do", "skip", "run", "metrics"}, verb) {
		p.t.Fatalf("%s needs an argument", verb)
	}
	switch verb {
	case "world":
		p.w = New(p.t, Scenario(p.t, args...))
	case "do":
		event := Scenario(p.t, "events="+inlineTable(args)).Events[0]
		Do(p.t, p.w, event)
	case "skip":
		Step(p.t, p.w, p.number(args[0]))
	case "run":
		return p.messages(p.number(args[0]), args[1:])
	case "metrics":
		return p.metrics(args)
	default:
		if p.verbs[verb] == nil {
			p.t.Fatalf("there is no command %q", verb)
		}
		return p.verbs[verb](p.w, args)
	}
	return ""
}

func (p *player) metrics(names []string) string {
	var out strings.Builder
	for _, name := range names {
		if !slices.ContainsFunc(p.w.Metrics(), func(m world.Metric) bool { return m.Name == name }) {
			p.t.Fatalf("there is no metric %q", name)
		}
		value, _ := p.w.Last().Get(name)
		fmt.Fprintf(&out, "%s = %.4g\n", name, value)
	}
	return out.String()
}

func inlineTable(args []string) string {
	fields := []string{fmt.Sprintf("do=%q", args[0])}
	for _, arg := range args[1:] {
		key, value, _ := strings.Cut(arg, "=")
		if _, err := strconv.ParseFloat(value, 64); err != nil {
			value = strconv.Quote(value)
		}
		fields = append(fields, key+"="+value)
	}
	return "[{" + strings.Join(fields, ",") + "}]"
}

func (p *player) number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		p.t.Fatal(err)
	}
	return n
}

func (p *player) messages(cycles int, kinds []string) string {
	var out strings.Builder
	columns, net := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0), p.w.Network()
	onlyListed := slices.ContainsFunc(kinds, func(kind string) bool { return kind[0] != '-' })
	net.Trace(nil, func(r *node.Record) {
		kind := strings.ReplaceAll(r.Kind, " ", "-")
		if r.Fate == node.InFlight || slices.Contains(kinds, "-"+kind) || onlyListed && !slices.Contains(kinds, kind) {
			return
		}
		if r.Fate != node.Delivered {
			r.Detail += " [" + string(r.Fate) + "]"
		}
		fmt.Fprintf(columns, "%.0f ms\t%v -> %v\t%s\t%s\n", net.Millis(r.Arrived), r.From, r.To, r.Kind, strings.TrimSpace(r.Detail))
	})
	Step(p.t, p.w, cycles)
	net.EndTrace()
	_ = columns.Flush() // it writes to memory
	var trimmed strings.Builder
	for line := range strings.Lines(out.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
