package tomlfile

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
)

type pause struct{ time.Duration }

func (p *pause) UnmarshalText(text []byte) (err error) {
	p.Duration, err = time.ParseDuration(string(text))
	return err
}

type menu struct {
	Name   string `key:"name"`
	Dishes []struct {
		Name  string `key:"name" required:"true"`
		Price *int   `key:"price" range:"1..99"`
		Wait  pause  `key:"wait"`
	} `key:"dishes"`
}

func decode(text string) (m menu, err error) {
	f, err := Parse("m.toml", []byte(text))
	if err != nil {
		return m, err
	}
	return m, f.Decode(&m)
}

func TestDecode(t *testing.T) {
	m, err := decode("[[Dishes]]\nname = 'soup'\nprice = 4\nwait = '1m30s'\n[[dishes]]\nNAME = 'tea'")
	if err != nil || len(m.Dishes) != 2 || *m.Dishes[0].Price != 4 || m.Dishes[0].Wait.Seconds() != 90 || m.Dishes[1].Price != nil {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n[[dishes]]\nprice = 3":           "m.toml:2: dishes.0.name: is missing",
		"[[dishes]]\nname='a'\nwait='soon'": `m.toml:3: dishes.0.wait: time: invalid duration "soon"`,
		"naem = 'x'":                        `m.toml:1: unknown key "naem"; did you mean "name"? (one of name, dishes)`,
		"percentile = 9":                    `m.toml:1: unknown key "percentile" (one of name, dishes)`,
		`name = "C:\Users\me\rates.csv"`:    "m.toml:1: not valid TOML: a backslash between double quotes",
		`name = "..\data\rates.csv"`:        "put a path in single quotes",
		`name = "D:\"`:                      "put a path in single quotes",
		`name = "a\"b" “`:                   "retype it in plain characters",
		lines(100_000, "key%d = 1"):         `m.toml:1: unknown key "key0"`,
		lines(100_000, "[table%d]"):         `unknown key "table0"`,
		"name = 1\nName = 2":                `m.toml:2: "name" is given twice`,
		"name = 1\n[name]":                  "given twice",
		"[dishes]\n[[dishes]]":              "given twice",
	} {
		if _, err := decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q\n got %v\nwant %s", text, err, want)
		}
	}
}

func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

// The time for a byte should not depend on the size.
func BenchmarkParse(b *testing.B) {
	for _, n := range []int{5000, 50_000} {
		inline, tables := "a = [\n"+lines(n, "{x = %d},")+"]\n", lines(n, "[[b]]\nx = %d")
		for name, text := range map[string]string{"inline": inline, "tables": tables, "both": inline + tables, "nested": lines(n, "[[b]]\n[[b.c]]\nx = [{y = %d}]")} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if _, err := Parse("b.toml", []byte(text)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// Whatever the library accepts must give the same values here.
func FuzzParse(f *testing.F) {
	f.Add("a = [1, 0x1f, 1_000.5, 1e3, -inf, true, 2025-12-01, {b.c = \"\\u00e9\"}]\n[[d]]\n[d.e]\nf = []\n[[d]]\n[g.h]\n[g]")
	f.Add("a = ")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToLower(text)
		want := map[string]any{}
		got, err := Parse("f.toml", []byte(text))
		if toml.Unmarshal([]byte(text), &want) != nil || len(text) > longestPath/2 || strings.Count(text, `\`) > 1 {
			return
		}
		if err != nil || !strings.EqualFold(fmt.Sprint(got.Root), fmt.Sprint(want)) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestRecheckTestsFieldsThatWereSetDirectly(t *testing.T) {
	type order struct {
		Size  string  `key:"size" oneof:"small large"`
		Count int     `key:"count" range:"1..9"`
		Tip   float64 `key:"tip"`
	}
	good := order{" Large", 9, 0.5}
	if err := Recheck("order", &good); err != nil || good.Size != "large" {
		t.Errorf("got %v, %v", good, err)
	}
	for key, bad := range map[string]order{"order.size": {"huge", 1, 0}, "order.count": {"small", 0, 0}, "order.tip": {"small", 1, math.Inf(1)}} {
		if err := Recheck("order", &bad); err == nil || !strings.HasPrefix(err.Error(), key) {
			t.Errorf("%v gave %v", bad, err)
		}
	}
}
