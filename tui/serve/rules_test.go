package serve

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"peerscope/presets"
	"peerscope/tui/live"
)

// This only checks the addresses. Nothing listens on them.
func TestOnlyLoopbackNeedsNoConsent(t *testing.T) {
	for listen, loopback := range map[string]bool{
		DefaultAddress: true, "[::1]:22": true, "127.9.9.9:0": true,
		":2222": false, "0.0.0.0:2222": false, "[::]:2222": false, "192.0.2.1:2222": false, "[::ffff:192.0.2.1]:1": false,
	} {
		if _, err := (Config{Listen: listen}).address(); (err == nil) != loopback {
			t.Errorf("%s: %v", listen, err)
		}
		if _, err := (Config{Listen: listen, Presenters: "keys"}).address(); (err == nil) != loopback {
			t.Errorf("%s with presenters: %v", listen, err)
		}
		for _, c := range []Config{{Listen: listen, Public: true}, {Listen: listen, AuthorizedKeys: "keys"}} {
			if _, err := c.address(); err != nil {
				t.Errorf("%+v: %v", c, err)
			}
		}
	}
}

func TestQuotaForEachOrigin(t *testing.T) {
	q := &quota{most: 6, mostEach: 1}
	var releases []func()
	for _, c := range []struct {
		from string
		in   bool
	}{
		{"192.0.2.1:1", true}, {"192.0.2.1:2", false}, {"[::ffff:192.0.2.1]:3", false}, {"192.0.2.2:1", true},
		{"[2001:db8::1]:1", true}, {"[2001:db8::2]:1", false}, {"[2001:db8:0:1::1]:1", true},
		{"127.0.0.1:1", true}, {"127.0.0.1:2", true}, {"127.0.0.1:3", false},
	} {
		release, err := q.take(net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.from)))
		if (err == nil) != c.in {
			t.Fatalf("%s: %v", c.from, err)
		}
		if err == nil {
			releases = append(releases, release)
		}
	}
	for _, release := range releases {
		release()
	}
	if q.total != 0 || len(q.each) != 0 {
		t.Errorf("%d places and %v are still taken", q.total, q.each)
	}
}

func TestTheDefaultLimitsAdmitEveryPresetButNoFile(t *testing.T) {
	demo, _ := presets.Get("demo")
	config := Config{Scenario: demo, Paused: true, Limits: DefaultLimits()}
	s := &Server{config: config, memory: newMemory(config)}
	for _, name := range presets.Names() {
		preset, _ := presets.Get(name)
		session, err := live.Start(preset, s.privateWorld())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		session.Close()
		<-session.Done()
	}
	if demo.Traffic.File = "rates.csv"; refuseFiles(demo) == nil {
		t.Error("a file's name was admitted")
	}
}

const sampleKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

func TestKeyFiles(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff# class\r\n\r\n  " + sampleKey + " a name\r\n": "",
		"No-X11-Forwarding " + sampleKey:                      "",
		"restrict,pty " + sampleKey:                           "",
		"restrict " + sampleKey:                               "forbid a terminal",
		"pty,no-pty " + sampleKey:                             "forbid a terminal",
		sampleKey + " ann@home" + sampleKey + " bo@home":      "keys:1: this line holds two keys",
		sampleKey + sampleKey:                                 "keys:1: this line holds two keys",
		sampleKey + " my ssh-ed25519 key":                     "",
		"# nobody\n":                                          "keys holds no public key",
		sampleKey + "\n" + sampleKey[:40]:                     "keys:2: this is not a public key",
		`from="192.0.2.1" ` + sampleKey:                       `keys:1: the option "from"`,
		"cert-authority " + sampleKey:                         `the option "cert-authority"`,
		"-----BEGIN OPENSSH PRIVATE KEY-----":                 "give the .pub file",
		"\xff\xfes\x00s\x00h\x00":                             "save the file as UTF-8",
	} {
		keys, err := parseKeys("keys", text)
		if want == "" && len(keys) != 1 || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %d keys and %v; want %q", text, len(keys), err, want)
		}
	}
}

func FuzzKeyFile(f *testing.F) {
	f.Add("no-user-rc " + sampleKey + " name\r\n# comment")
	f.Fuzz(func(t *testing.T, text string) {
		if keys, err := parseKeys("keys", text); (err == nil) != (len(keys) > 0) {
			t.Errorf("%d keys and %v", len(keys), err)
		}
	})
}
