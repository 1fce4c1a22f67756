package accumulators

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/base/column"
)

func texts(values ...string) *column.Column {
	c := &column.Column{Type: column.ScalarOf(column.String), Rows: len(values)}
	for _, value := range values {
		c.AppendString([]byte(value))
	}
	c.Text = append(c.Text, "room to read a word"...)
	return c
}

func byCount[T cmp.Ordered](values []T, minCount int64) (top []T, counts []int64) {
	seen := map[T]int64{}
	for _, value := range values {
		seen[value]++
	}
	maps.DeleteFunc(seen, func(_ T, n int64) bool { return n < minCount })
	top = slices.SortedFunc(maps.Keys(seen), func(a, b T) int { return cmp.Or(cmp.Compare(seen[b], seen[a]), cmp.Compare(a, b)) })
	for _, value := range top {
		counts = append(counts, seen[value])
	}
	return top, counts
}

func requireTop(t *rapid.T, got Frequent, want []string, counts []int64) {
	var values []string
	for i := range got.Values.Rows {
		values = append(values, string(got.Values.Bytes(i)))
	}
	if !slices.Equal(values, want) || !slices.Equal(got.Counts, counts) {
		t.Fatalf("got %q %v, want %q %v", values, got.Counts, want, counts)
	}
}

var anyWord = rapid.Custom(func(t *rapid.T) string {
	return strings.Repeat("x", rapid.SampledFrom([]int{0, 0, 6, 70}).Draw(t, "prefix")) + rapid.StringOfN(rapid.RuneFrom([]rune("\x00aé")), 0, 4, -1).Draw(t, "end")
})

func TestTopIsByCountThenValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyWord, rapid.IntRange(0, 200).Draw(t, "n"), 300).Draw(t, "values")
		minCount := rapid.Int64Range(0, 3).Draw(t, "minCount")
		limit := rapid.IntRange(0, 20).Draw(t, "limit")
		var c Counts
		c.Add(texts(values...))
		want, counts := byCount(values, minCount)
		if limit > 0 && limit < len(want) {
			want = want[:limit]
			counts = counts[:limit]
		}
		requireTop(t, c.Top(minCount, limit), want, counts)
	})
}

func TestTopOfNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ints := rapid.SliceOf(rapid.Int64()).Draw(t, "ints")
		reals := rapid.SliceOf(anyFloat).Draw(t, "floats")
		var a, b Counts
		a.Add(&column.Column{Type: column.ScalarOf(column.Int64), Rows: len(ints), I64: ints})
		b.Add(floats(append(reals, math.NaN())...))
		wantInts, _ := byCount(ints, 0)
		wantReals, _ := byCount(reals, 0)
		if !slices.Equal(a.Top(0, 0).Values.I64, wantInts) || !slices.Equal(b.Top(0, 0).Values.F64, wantReals) {
			t.Fatalf("got %v and %v", a.Top(0, 0).Values.I64, b.Top(0, 0).Values.F64)
		}
	})
}

func TestRecountIsExactAboveAFloorThatIgnoresOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyWord, 100, 300).Draw(t, "values")
		limit := rapid.IntRange(2, 60).Draw(t, "limit")
		total := Counts{Limit: limit}
		start := (&Counts{}).AppendState(nil)
		for again := true; again; again, start = total.Recount(), total.AppendState(nil) {
			for part := range slices.Chunk(rapid.Permutation(values).Draw(t, "order"), rapid.IntRange(1, 300).Draw(t, "size")) {
				worker := Counts{Limit: limit}
				err := worker.MergeState(start)
				for _, value := range part {
					worker.Add(texts(value))
				}
				if err := cmp.Or(err, total.MergeState(worker.AppendState(nil))); err != nil {
					t.Fatal(err)
				}
			}
		}
		once := Counts{Limit: limit}
		once.Add(texts(values...))
		if total.Floor() != once.Floor() || total.Distinct() != once.Distinct() || total.Top(0, 0).Complete != once.Exact() {
			t.Fatalf("floors %d and %d, distinct %d and %d", total.Floor(), once.Floor(), total.Distinct(), once.Distinct())
		}
		want, counts := byCount(values, total.Floor()+1)
		requireTop(t, total.Top(0, 0), want, counts)
	})
}

func TestInAnyOrderACountIsLowByNoMoreThanTheStatedShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n, limit = 1500, 32
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		values := make([]string, n)
		for i := range values {
			rank := int(math.Pow(n, random.Float64()))
			values[i] = strings.Repeat("long", rank%2*3) + strconv.Itoa(rank)
		}
		top, counts := byCount(values, 1)
		switch rapid.IntRange(0, 2).Draw(t, "order") {
		case 1:
			slices.Sort(values)
		case 2: // the frequent values come last
			slices.SortStableFunc(values, func(a, b string) int {
				return cmp.Compare(len(strings.TrimLeft(b, "long")), len(strings.TrimLeft(a, "long")))
			})
		}
		total := Counts{Limit: limit}
		for part := range slices.Chunk(values, rapid.IntRange(100, n).Draw(t, "part")) {
			worker := Counts{Limit: limit}
			for chunk := range slices.Chunk(part, 50) {
				worker.Add(texts(chunk...))
			}
			if err := total.MergeState(worker.AppendState(nil)); err != nil {
				t.Fatal(err)
			}
		}
		for i, value := range top {
			if low := counts[i] - total.Of([]byte(value)); low < 0 || low > 2*n/limit {
				t.Fatalf("%q occurs %d times, and its count is low by %d", value, counts[i], low)
			}
		}
	})
}

func TestDistinctIsEstimatedPastTheLimit(t *testing.T) {
	for _, n := range []int{200, 5000, 12000, 100_000} {
		c := Counts{Limit: 100}
		for i := range n {
			c.Add(texts(strconv.Itoa(i), strconv.Itoa(rand.N(i+1))))
		}
		if got := c.Distinct(); c.Exact() || math.Abs(float64(got)/float64(n)-1) > 3*0.016 {
			t.Errorf("estimated %d as %d", n, got)
		}
	}
}

func FuzzCountsState(f *testing.F) {
	for _, limit := range []int{2, 9} {
		seed := Counts{Limit: limit}
		seed.Add(texts("a", "a", "a", "b", "c"))
		f.Add(seed.AppendState(nil))
	}
	f.Fuzz(func(t *testing.T, state []byte) {
		c := Counts{Limit: 2}
		before := c.AppendState(nil)
		if c.MergeState(state) != nil && !bytes.Equal(before, c.AppendState(nil)) {
			t.Fatal("a refused state left a trace")
		}
		if top := c.Top(0, 0); len(top.Counts) > 2 || c.Distinct() < 0 {
			t.Fatalf("holds %d values of %d", len(top.Counts), c.Distinct())
		}
	})
}

func TestRecountFindsValuesBelowTheFloorIfToldWhichAreWanted(t *testing.T) {
	var values []string
	for i := range 3000 {
		values = append(values, strconv.Itoa(i), strconv.Itoa(i%1000*min(i%1000/970, 1)))
	}
	fresh := func() *Counts {
		c := &Counts{Limit: 100}
		c.Require(3)
		return c
	}
	total := fresh()
	passes := 0
	for again := true; again; again = total.Recount() {
		start := total.AppendState(nil)
		for part := range slices.Chunk(values, 2500) {
			worker := fresh()
			err := worker.MergeState(start)
			for chunk := range slices.Chunk(part, 50) {
				worker.Add(texts(chunk...))
			}
			if err := cmp.Or(err, total.MergeState(worker.AppendState(nil))); err != nil {
				t.Fatal(err)
			}
		}
		passes++
	}
	_, want := byCount(values, 3)
	if top := total.Top(3, 0); !top.Complete || !slices.Equal(top.Counts, want) || len(want) != 31 || passes != 2 {
		t.Errorf("%d passes gave %+v", passes, top)
	}
}

func TestWordsChosenToCollideAreStillCounted(t *testing.T) {
	const inverse = 0xf1de83e19937733d // of the hash's multiplier
	var values []string
	for i := uint64(1); len(values) < 20_000; i++ {
		mixed := i * inverse
		if word := mixed ^ mixed>>29 ^ mixed>>58; word>>56 != 0 {
			values = append(values, string(binary.LittleEndian.AppendUint64(nil, word)))
		}
	}
	var c Counts
	for chunk := range slices.Chunk(append(values, values...), 248) {
		c.Add(texts(chunk...))
	}
	if c.words.used > 64 || len(c.Top(2, 0).Counts) != len(values) {
		t.Errorf("%d values in one run of slots, and %d counted twice", c.words.used, len(c.Top(2, 0).Counts))
	}
}
