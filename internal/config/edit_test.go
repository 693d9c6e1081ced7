package config

import (
	"reflect"
	"testing"

	"github.com/autocursor/autocursor/regions"
)

// FuzzSaveRegions holds that a file that loads has the new regions and its other settings after a save.
func FuzzSaveRegions(f *testing.F) {
	f.Add(everyKey, int16(-5), uint8(7))
	for _, text := range waysToWriteChat {
		f.Add(text, int16(1), uint8(0))
	}
	load := func(text string) (c Config, ok bool) {
		root, problem := parseYAML("f", text)
		d := newDecoder("f")
		if root != nil {
			d.decode(root, setting{value: reflect.ValueOf(&c).Elem()})
		}
		return c, problem == nil && d.problems == nil
	}
	f.Fuzz(func(t *testing.T, text string, x int16, width uint8) {
		want, ok := load(text)
		want.Regions, want.Anchor = regions.Set{Chat: regions.Rect{X: int(x), Width: int(width) + 1, Height: 9}}, regions.Rect{}
		saved, problem := withRegions("f", text, regionsOf(want))
		if !ok || problem != nil {
			return
		}
		if got, ok := load(saved); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("%q loads as %+v", saved, got)
		}
	})
}
