package world_test

import (
	"errors"
	"strings"
	"testing"

	"peerscope/world"
)

func parse(text string) (*world.Scenario, error) {
	return world.ParseScenario("s.toml", []byte(text), func(string) (*world.Scenario, error) { return nil, errors.New("no presets") })
}

const sample = `peers = 50
protocols = ["meddler"]
[churn]
model = "pareto"
[[meddler.items]]
name = "it's \"odd\""
size = 2
[[events]]
at = 5
do = "set"
key = "load"
value = 0.5
[[events]]
do = "kill"
peer = 0
`

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"seed = 1\npeerz = 5":      `s.toml:2: unknown key "peerz"; did you mean "peers"?`,
		"[churn]\n\nrat = 0.1":     `s.toml:3: unknown key "churn.rat"; did you mean "churn.rate"?`,
		"[chrun]\nrate = 0.1":      `s.toml:2: unknown key "chrun.rate"; did you mean "churn.rate"?`,
		"[churn]\npeers = 5":       `s.toml:2: unknown key "churn.peers"; did you mean "peers"?`,
		"peers = 1000000000000":    "s.toml:1: peers: 1000000000000 is out of range (1 to 10000000)",
		"peers = -1":               "out of range",
		"peers = 2.5":              "must be a whole number",
		"load = nan":               "load: must be a number",
		"load = '0,7'":             "load: must be a number",
		"protocols = ['medler']":   `did you mean "meddler"?`,
		"[churn]\nmodel = 'paret'": `s.toml:2: churn.model: unknown value "paret"; did you mean "pareto"?`,
		"peers = 1\nPeers = 2":     "given twice",
		"name = “x”":               "s.toml:1: not valid TOML: '“' (U+201C)",
		"\npeers =\u00a05":         "s.toml:2: not valid TOML: '\\u00a0' (U+00A0)",
		"\n\npeers = ":             "s.toml:3: not valid TOML",
		"format = 3":               "s.toml:1: format 3 is not one",
		"[[events]]\ndo='heal'\n[[events]]\ndo='kil'":     `s.toml:3: event 2: do: unknown action "kil"; did you mean "kill"?`,
		"[[events]]\ndo='heal'\nfraction=0.5":             "heal acts on all peers",
		"[[events]]\ndo='kill'\npeer=1\nvalue=2":          "kill takes no key or value",
		"[[events]]\ndo='set'\nkey='load'":                "set needs a key and a value",
		"\na" + strings.Repeat(".a", 1e5) + " = 1":        "s.toml:2: a key is too long or nested too deeply",
		"[[events]]\ndo='kill'":                           "needs either a fraction",
		"[[events]]\ndo='kill'\nfracton=1":                `s.toml:3: unknown key "events.0.fracton"`,
		"[[events]]\ndo='kill'\npeer=1000":                "there is no peer 1000",
		"[[events]]\ndo='set'\nkey='peers'\nvalue=3":      "peers cannot change during a run",
		"[[events]]\ndo='set'\nkey='load'\nvalue=-1":      "out of range",
		"[meddler]\nitems = [\n{size = 1},\n{size = 10}]": "s.toml:4: meddler.items.1.size: 10 is out of range",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean, err := parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"old Mac line ends":          strings.ReplaceAll(sample, "\n", "\r"),
		"letter case":                strings.NewReplacer("peers", "Peers", "[churn]", "[CHURN]", "pareto", "Pareto", "kill", "Kill", `"meddler"`, `"Meddler"`).Replace(sample),
		"other spellings":            strings.NewReplacer("50", "5e1", "0.5", `"50%"`).Replace(sample),
		"as it is written back":      string(clean.TOML()),
	} {
		if s, err := parse(text); err != nil || string(s.TOML()) != string(clean.TOML()) {
			t.Errorf("%s: a different scenario, or %v", name, err)
		}
	}
}

func TestNewRefusesFieldsSetDirectly(t *testing.T) {
	s := world.NewScenario()
	s.Peers = 1e12
	if _, err := world.New(s); err == nil {
		t.Error("10^12 peers were accepted")
	}
}

// Whatever is accepted must be written back in a form that reads the same.
func FuzzScenario(f *testing.F) {
	f.Add(sample)
	f.Add("events = [{do = 'set', key = 'load', value = '5%'}]\nseed = 9223372036854775807")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parse(text)
		if err != nil {
			return
		}
		again, err := parse(string(s.TOML()))
		if err != nil || string(again.TOML()) != string(s.TOML()) {
			t.Fatalf("%v after writing\n%s", err, s.TOML())
		}
	})
}
