package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/lab/sweep"
	"peerscope/presets"
	"peerscope/world"
	"peerscope/world/scenario"
)

var generatedBlock = regexp.MustCompile(`(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)`)

// page is Markdown under construction.
type page struct {
	strings.Builder
	t *testing.T
}

func (p *page) table(t *table.Table) {
	_ = t.WriteMarkdown(p) // a builder takes every write
	p.WriteString("\n")
}

func (p *page) preset(name string) *world.Scenario {
	s, err := presets.Get(name)
	if err != nil {
		p.t.Fatal(err)
	}
	return s
}

func TestDocsFollowTheCode(t *testing.T) {
	writers := map[string]func(*page){
		"commands": writeCommands, "presets": writePresets, "settings": writeSettings,
		"events": writeEvents, "limits": writeLimits, "metrics": writeMetrics,
	}
	for _, path := range []string{"../docs/commands.md", "../docs/scenarios.md", "../docs/metrics.md"} {
		have := readDoc(t, path)
		want := generatedBlock.ReplaceAllStringFunc(have, func(block string) string {
			parts, p := generatedBlock.FindStringSubmatch(block), &page{t: t}
			writers[parts[2]](p)
			delete(writers, parts[2])
			return parts[1] + "\n" + p.String() + parts[3]
		})
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if have != want {
			t.Errorf("%s is out of date; run: go test ./cli -run Docs -update", path)
		}
	}
	for name := range writers {
		t.Errorf("no page holds the generated %s", name)
	}
}

func TestDocsQuoteRealCode(t *testing.T) {
	blocks := func(path, language string) [][]string {
		found := regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readDoc(t, path), -1)
		if len(found) == 0 {
			t.Errorf("%s has no %s", path, language)
		}
		return found
	}
	example := ""
	for _, file := range []string{"steal/main.go", "plumtree/main.go", "kademlia/main.go", "kademlia/main_test.go"} {
		example += readDoc(t, "../examples/"+file)
	}
	for _, block := range blocks("../docs/your-protocol.md", "go") {
		if !strings.Contains(example, block[1]) {
			t.Errorf("the tutorial quotes code that the example lacks:\n%s", block[1])
		}
	}
	for _, block := range blocks("../docs/scenarios.md", "toml") {
		if _, err := world.ParseScenario("scenarios.md", []byte(block[1]), presets.Get); err != nil {
			t.Error(err)
		}
	}
}

func readDoc(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func code(text string) string { return "`" + text + "`" }

func writeCommands(p *page) {
	var write func(*cobra.Command)
	write = func(cmd *cobra.Command) {
		cmd.DisableFlagsInUseLine = true
		about := cmd.Long
		if about == "" {
			about = cmd.Short + "."
		}
		// An indented list in the help becomes a code block.
		fmt.Fprintf(p, "### %s\n\n%s\n\n", code(cmd.UseLine()), strings.ReplaceAll(strings.TrimSpace(about), "\n  ", "\n    "))
		flags := table.New("Flag", "Default", "Meaning")
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			value, help := pflag.UnquoteUsage(f)
			byDefault := f.DefValue
			if slices.Contains([]string{"[]", "false", "0"}, byDefault) {
				byDefault = ""
			}
			common := slices.Contains([]string{"set", "seed", "cycles"}, f.Name) || value == "table|csv|json"
			if !common {
				flags.Add(code(strings.TrimSpace("--"+f.Name+" "+value)), byDefault, help)
			}
		})
		if len(flags.Rows) > 0 {
			flags.DropIfEmpty("Default")
			p.table(flags)
		}
		if cmd.Example != "" {
			fmt.Fprintf(p, "```sh\n%s\n```\n\n", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
		}
		for _, sub := range cmd.Commands() {
			write(sub)
		}
	}
	write(rootCommand())
}

func writePresets(p *page) {
	rows := table.New("Preset", "Protocols", "What it shows")
	for _, name := range presets.Names() {
		s := p.preset(name)
		rows.Add(code(name), strings.Join(s.Protocols, ", "), s.About)
	}
	p.table(rows)
}

func writeSettings(p *page) {
	s := world.NewScenario()
	for _, spec := range append([]world.Spec{{Name: "world"}}, world.Specs()...) {
		rows := table.New("Key", "Default", "Allowed", "Live", "Meaning")
		for _, setting := range s.AllSettings() {
			owner, _, _ := strings.Cut(setting.Key, ".")
			if s.Table(owner) == nil {
				owner = "world"
			}
			onTheDataPage := scenario.IsData(setting.Key) || scenario.ReadsFile(setting.Key) && !strings.HasSuffix(setting.Key, ".file")
			if onTheDataPage {
				p.wantMention("../docs/data.md", setting)
			}
			if owner != spec.Name || onTheDataPage {
				continue
			}
			byDefault, live := code(setting.Text()), ""
			if len(byDefault) > 40 {
				byDefault = "see `presets show`"
			}
			if setting.Live {
				live = "yes"
			}
			rows.Add(code(setting.Key), byDefault, setting.Range()+strings.Join(setting.Choices, ", "), live, setting.Help)
		}
		fmt.Fprintf(p, "%s\n\n", strings.TrimSpace("### "+spec.Name+"\n\n"+spec.About))
		rows.DropIfEmpty("Live")
		p.table(rows)
	}
}

// wantMention demands that a page names a key for reading a file, and each of its words.
func (p *page) wantMention(path string, setting world.Setting) {
	if scenario.IsData(setting.Key) {
		return
	}
	text := readDoc(p.t, path)
	_, name, _ := strings.Cut(setting.Key, ".")
	for _, word := range append([]string{name}, setting.Choices...) {
		if !strings.Contains(text, code(word)) && !strings.Contains(text, `"`+word+`"`) {
			p.t.Errorf("%s does not mention %s of %s", path, word, setting.Key)
		}
	}
}

func writeEvents(p *page) {
	rows := table.New("`do`", "Belongs to", "Effect")
	for _, spec := range append([]world.Spec{{Name: "world", Actions: scenario.Actions()}}, world.Specs()...) {
		for _, action := range spec.Actions {
			rows.Add(code(action.Name), spec.Name, action.Help)
		}
	}
	p.table(rows)
}

func writeLimits(p *page) {
	rows := table.New("What", "At most")
	rows.Add("Peers, those that join included", world.MaxPeers)
	rows.Add("Steps of a lesson", scenario.MaxSteps)
	rows.Add("A scenario file, in MB", presets.MaxFileBytes>>20)
	rows.Add("A saved run, in MB", presets.MaxSavedBytes>>20)
	rows.Add("Seeds of a comparison or sweep", lab.MaxSeeds)
	rows.Add("Scenarios in a comparison", maxCompared)
	rows.Add("Combinations in a sweep", lab.MaxCells)
	rows.Add("Runs in a sweep", sweep.MaxRuns)
	p.table(rows)
}

// writeMetrics builds every preset's world, since settings can decide what a protocol measures.
func writeMetrics(p *page) {
	bySource, seen := map[string]*table.Table{}, map[string]bool{}
	for _, name := range presets.Names() {
		w, err := world.New(p.preset(name))
		if err != nil {
			p.t.Fatal(err)
		}
		for _, m := range w.Metrics() {
			if bySource[m.Source] == nil {
				bySource[m.Source] = table.New("Metric", "Kind", "Meaning")
			}
			if !seen[m.Name] {
				addMetric(bySource[m.Source], m)
			}
			seen[m.Name] = true
		}
	}
	for _, spec := range append([]world.Spec{{Name: "world"}}, world.Specs()...) {
		if rows := bySource[spec.Name]; rows != nil {
			fmt.Fprintf(p, "### %s\n\n", spec.Name)
			p.table(rows)
		}
	}
}

// addMetric puts a metric's bytes or quantiles into its own row, and shortens a meaning that repeats an earlier one.
func addMetric(rows *table.Table, m world.Metric) {
	help := m.Help
	for _, row := range rows.Rows {
		names := row[0].(string)
		first, _, _ := strings.Cut(names, ",")
		isBytes := strings.HasSuffix(m.Name, "_bytes") && first == code(strings.TrimSuffix(m.Name, "_bytes")+"_msgs")
		if isBytes || m.Of != "" && (first == code(m.Of) || first == code(m.Of+"_mean")) {
			row[0] = names + ", " + code(m.Name)
			return
		}
		if condition, repeats := strings.CutSuffix(m.Help, ": "+row[2].(string)); repeats {
			help = condition + ": as " + first + "."
		}
	}
	rows.Add(code(m.Name), string(m.Kind), help)
}
