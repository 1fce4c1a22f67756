package op

import (
	"testing"

	farm "github.com/dgryski/go-farm"
	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/base/column"
)

func TestInlinedFingerprintsAreTheLibrarys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 20)).Draw(t, "values")
		c := &column.Column{Type: column.ScalarOf(column.String), Rows: len(values)}
		for _, value := range values {
			c.AppendString(value)
		}
		buckets := rapid.OneOf(rapid.Uint64Range(0, 3), rapid.Uint64Max(1<<63-1)).Draw(t, "buckets")
		got := make([]int64, len(values))
		fingerprints(got, c, buckets)
		for i, value := range values {
			want := farm.Fingerprint64(value)
			if buckets != 0 {
				want %= buckets
			}
			if uint64(got[i]) != want {
				t.Fatalf("%q gives %d, want %d", value, uint64(got[i]), want)
			}
		}
	})
}
