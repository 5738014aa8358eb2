package table

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFormats(t *testing.T) {
	tab := New("name", "value")
	tab.Add("=1+1", 0.123456)
	tab.Add("日本|", math.NaN())
	tab.Add("\x1b[2J", 1234567.0)
	for want, write := range map[string]func(io.Writer) error{
		"name     value\n=1+1    0.1235\n日本|        -\n�[2J   1234567\n":                       tab.WriteText,
		"name,value\n'=1+1,0.123456\n日本|,\n�[2J,1234567\n":                                     tab.WriteCSV,
		"| name | value |\n|---|---:|\n| =1+1 | 0.1235 |\n| 日本\\| | - |\n| �[2J | 1234567 |\n": tab.WriteMarkdown,
	} {
		var got strings.Builder
		if err := write(&got); err != nil || got.String() != want {
			t.Errorf("got %v\n%s\nwant\n%s", err, &got, want)
		}
	}
	got, err := json.Marshal(tab)
	want := `[{"name":"=1+1","value":0.123456},{"name":"日本|","value":null},{"name":"\u001b[2J","value":1234567}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCSVKeepsEveryDigit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Float64().Draw(t, "v")
		if got, err := strconv.ParseFloat(Field(v), 64); err != nil || got != v {
			t.Fatalf("%v came back as %v, %v", v, got, err)
		}
	})
}
