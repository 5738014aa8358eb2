package cli

import (
	"math"
	"strings"
	"testing"
)

func FuzzParseNumbers(f *testing.F) {
	for _, seed := range []string{"0.8,1", " 1e3 , 2", "", "NaN", "-0", "1,,2", "inf", "1e999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		numbers, err := parseNumbers(text)
		if err == nil && len(numbers) != 1+strings.Count(text, ",") {
			t.Errorf("%q gave %v", text, numbers)
		}
		for _, n := range numbers {
			if !(n >= 0 && n <= math.MaxFloat64) {
				t.Errorf("%q gave %v", text, numbers)
			}
		}
	})
}
