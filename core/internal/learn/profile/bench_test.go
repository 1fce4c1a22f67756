package profile_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
)

func BenchmarkProfile(b *testing.B) {
	const rows = 500_000
	zipf := func(n float64) int { return int(math.Pow(n, rand.Float64())) }
	for name, draw := range map[string]func() any{
		"categories":   func() any { return fmt.Sprint("category", zipf(100)) },
		"long tail":    func() any { return fmt.Sprintf("%08x", uint32(zipf(1e7))*2654435761) },
		"counts":       func() any { return zipf(1e5) },
		"measurements": func() any { return rand.NormFloat64() },
	} {
		text := []byte("a,b\n")
		for range rows {
			text = fmt.Append(text, draw(), ",", draw(), "\n")
		}
		b.Run(name, func(b *testing.B) {
			for csv := string(text); b.Loop(); {
				profiletest.CSV(b, csv).Summaries()[0].JSON()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows/2, "ns/cell")
		})
	}
}
