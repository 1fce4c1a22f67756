package collect

import (
	"testing"

	"pgregory.net/rapid"
)

func TestModelsBehaveAsAMapAndFreeDroppedNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var got models
		want := map[string]*model{}
		for _, name := range rapid.SliceOfN(rapid.StringMatching(`[a-f]{0,2}`), 50, 200).Draw(t, "names") {
			if rapid.Bool().Draw(t, "drop") {
				got.drop(name)
				delete(want, name)
			} else {
				want[name] = &model{}
				got.put([]byte(name), want[name])
			}
			for other, m := range want {
				if got.get(other) != m {
					t.Fatalf("%q is lost", other)
				}
			}
			if got.get(name) != want[name] || len(got.all) > 2*len(want) {
				t.Fatalf("after %q it holds %d names for %d models", name, len(got.all), len(want))
			}
		}
	})
}
