package runs

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
)

func FuzzParseAge(f *testing.F) {
	for _, seed := range []string{"7d", "0.5d", "12h", "999999d", "-110000d", "1h2d", "d", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		age, ok := ParseAge(text)
		if age < 0 {
			t.Fatalf("%q is %s", text, age)
		}
		// An age that is read too short would remove runs that were meant to stay.
		if number, inDays := strings.CutSuffix(text, "d"); ok && inDays {
			days, err := strconv.ParseFloat(number, 64)
			if err != nil || math.Abs(age.Hours()-min(days*24, time.Duration(math.MaxInt64).Hours())) > 1e-3 {
				t.Fatalf("%q is %s", text, age)
			}
		}
	})
}
