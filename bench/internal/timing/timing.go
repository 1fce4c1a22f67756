// Package timing has the flags and the method that the Go benchmarks share. The method is that of the peers' README.
package timing

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"time"
)

var (
	only    = flag.String("only", "", "time only what matches: peer, workload and rows, between spaces")
	seconds = flag.Float64("seconds", 1, "the least time for a figure")
	profile = flag.String("profile", "", "write a CPU profile to this file")
)

// Check stops the benchmark at an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must returns v, or stops the benchmark at an error.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Start parses the flags, and returns what to call at the end.
func Start() (stop func()) {
	flag.Parse()
	if *profile != "" {
		Check(pprof.StartCPUProfile(Must(os.Create(*profile))))
	}
	return pprof.StopCPUProfile
}

// Wanted reports whether the flags ask for a figure.
func Wanted(peer, workload string, rows int) bool {
	return regexp.MustCompile(*only).MatchString(fmt.Sprintf("%s %s %d", peer, workload, rows))
}

// Sizes measures batches of 1, 128 and all of the rows. The call for some rows is prepared outside the timing.
func Sizes(peer, workload string, rows int, prepare func(start, end int) func()) {
	for _, n := range []int{1, 128, rows} {
		if !Wanted(peer, workload, n) {
			continue
		}
		var calls []func()
		for start := 0; start == 0 || start+n <= min(4096, rows) && len(calls) < 256; start += n {
			calls = append(calls, prepare(start, start+n))
		}
		Measure(peer, workload, n, n, calls...)
	}
}

// Measure prints the best time for a row, over samples of 20 ms or more, of calls that are made in turn.
func Measure(peer, workload string, batchRows, rowsPerCall int, calls ...func()) {
	runtime.GC()
	best := math.Inf(1)
	at := 0
	count := 1
	for samples, start := 0, time.Now(); samples < 3 || time.Since(start).Seconds() < *seconds; {
		before := time.Now()
		for range count {
			calls[at]()
			at++
			if at == len(calls) {
				at = 0
			}
		}
		if took := time.Since(before); took < 20*time.Millisecond {
			count *= 2
		} else {
			samples = samples + 1
			best = min(best, float64(took)/float64(count*rowsPerCall))
		}
	}
	fmt.Printf(`{"peer":%q,"workload":%q,"rows":%d,"ns_per_row":%.2f}`+"\n", peer, workload, batchRows, best)
}
