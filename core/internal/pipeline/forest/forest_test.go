package forest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// plainTest, plainNode and plainForest are trees as a textbook has them, which the kernels must equal.
type plainTest struct {
	slot         int
	threshold    float64
	set          []int
	missingRight bool
}

type plainNode struct {
	test        *plainTest
	left, right *plainNode
	values      []float64
}

type plainForest struct {
	Options
	roots   []*plainNode
	outputs []int
	table   json.Value
}

func (f *plainForest) goesLeft(t *plainTest, x float64) bool {
	if f.Sparse && x == 0 {
		return !t.missingRight
	}
	if f.Narrow {
		x = float64(float32(x))
	}
	if math.Abs(x) <= f.ZeroBand {
		x = 0
	}
	switch {
	case math.IsNaN(x) || slices.Contains(f.Missing, x) || f.ZeroIsMissing && x == 0 && t.set == nil:
		return !t.missingRight
	case t.set != nil:
		category := math.Floor(x)
		if f.Truncate {
			category = math.Trunc(x)
		}
		return slices.ContainsFunc(t.set, func(c int) bool { return float64(c) == category })
	case f.Strict:
		return x < t.threshold
	}
	return x <= t.threshold
}

func plainScore[F Float](f *plainForest, row []float64) []F {
	sums := make([]F, len(f.Base))
	counts := make([]F, len(f.Base))
	for i, base := range f.Base {
		sums[i] = F(base)
	}
	for i, n := range f.roots {
		for n.test != nil {
			if f.goesLeft(n.test, row[n.test.slot]) {
				n = n.left
			} else {
				n = n.right
			}
		}
		for j, x := range n.values {
			sums[f.outputs[i]+j] += F(x)
			counts[f.outputs[i]+j]++
		}
	}
	for i := range sums {
		if f.Mean && counts[i] > 0 {
			sums[i] /= counts[i]
		}
	}
	return sums
}

var awkward = []float64{math.Inf(-1), -3, -0.5, -1e-36, 0, 1e-60, 1e-36, 0.1, float64(float32(0.1)), 0.5, 1, 2, 2.5, 3, 7, 1e10, 1e300, math.Inf(1)}

func drawForest(r *rand.Rand, slots, trees, leaves, valueWidth int) *plainForest {
	var tests []*plainTest
	var groups []json.Value
	for slot := range slots {
		for _, isSet := range []bool{false, true} {
			var thresholds []float64
			var sets []json.Value
			sides := ""
			for _, x := range awkward {
				if r.IntN(3) > 0 && (slot > 0 || x != 1) {
					continue
				}
				t := &plainTest{slot: slot, threshold: x, missingRight: r.IntN(2) == 1}
				if isSet {
					t.set = r.Perm(8)[:r.IntN(5)]
				}
				tests = append(tests, t)
				thresholds = append(thresholds, x)
				sets = append(sets, json.Of(t.set))
				sides += string("lr"[bit(t.missingRight)])
			}
			if sides != "" {
				groups = append(groups, json.Members("slot", slot, "thresholds", json.If(!isSet, thresholds), "sets", json.If(isSet, sets), "missing", sides))
			}
		}
	}

	var nodes []int
	var values []json.Value
	var shares []float64
	var grow func(leaves int) *plainNode
	grow = func(leaves int) *plainNode {
		n := new(plainNode)
		if leaves == 1 {
			for range valueWidth {
				n.values = append(n.values, r.NormFloat64())
			}
			nodes = append(nodes, 2*len(values))
			values = append(values, json.Of(n.values))
			return n
		}
		test := r.IntN(len(tests))
		nodes = append(nodes, 2*test+1)
		shares = append(shares, r.Float64())
		onLeft := 1 + r.IntN(leaves-1)
		n.test = tests[test]
		n.left = grow(onLeft)
		n.right = grow(leaves - onLeft)
		return n
	}
	f := new(plainForest)
	firsts := 1 + r.IntN(3)
	for i := range trees {
		size := leaves
		if i%2 == 1 {
			size = 1 + r.IntN(leaves)
		}
		f.roots = append(f.roots, grow(size))
		f.outputs = append(f.outputs, r.IntN(firsts))
	}
	flip := func() bool { return r.IntN(2) == 1 }
	f.Options = Options{Strict: flip(), Sparse: flip(), Narrow: flip(), ZeroIsMissing: flip(), Truncate: flip(), Mean: flip()}
	f.ZeroBand = []float64{0, 1e-35}[r.IntN(2)]
	f.Missing = [][]float64{nil, {0}, {1, -3}}[r.IntN(3)]
	for range slices.Max(f.outputs) + valueWidth {
		f.Base = append(f.Base, r.NormFloat64())
	}
	f.table = json.Members("tests", groups, "nodes", nodes, "values", values, "outputs", f.outputs, "left_shares", shares)
	return f
}

func read(text string) (trees *Trees, err error) {
	defer spec.Catch(&err)
	value, err := json.Parse(text)
	if err != nil {
		return nil, err
	}
	return Read(spec.Detached(value)), nil
}

// drawParts returns a matrix of nine slots, and the same as a dense part, a one-hot part and a part with listed entries.
func drawParts(r *rand.Rand, rows int) (matrix [][]float64, parts []*column.Column) {
	draw := func() float64 {
		x := awkward[r.IntN(len(awkward))]
		return []float64{x, x, x, math.Nextafter(x, 9), math.Nextafter(x, -9), math.NaN()}[r.IntN(6)]
	}
	sparse := column.Type{Kind: column.Float64, Layout: column.Sparse, Width: 3}
	dense := &column.Column{Type: column.VectorOf(column.Float64, 3), Rows: rows}
	hot := &column.Column{Type: sparse, Rows: rows}
	listed := &column.Column{Type: sparse, Rows: rows, Splits: []int32{0}}
	for range rows {
		row := []float64{draw(), draw(), draw(), 0, 0, 0, 0, 0, 0}
		dense.F64 = append(dense.F64, row[:3]...)
		id := r.IntN(4) - 1
		hot.I64 = append(hot.I64, int64(id))
		if id >= 0 {
			row[3+id] = 1
		}
		for _, slot := range r.Perm(3)[:r.IntN(4)] {
			row[6+slot] = draw()
			listed.I64 = append(listed.I64, int64(slot))
			listed.F64 = append(listed.F64, row[6+slot])
		}
		listed.Splits = append(listed.Splits, int32(len(listed.I64)))
		matrix = append(matrix, row)
	}
	return matrix, []*column.Column{dense, hot, listed}
}

var kernels = []string{"walk", "lanes", "masks"}

func scoreWith[F Float](kernel string, f *Forest, parts []*column.Column) []F {
	f.leastLaneRows = math.MaxInt
	f.mostRowMasks = -1
	switch {
	case kernel == "lanes":
		f.leastLaneRows = 2
	case kernel == "masks" && f.mostMasks() >= 0:
		f.mostRowMasks = math.MaxInt
	}
	scores := make([]F, parts[0].Rows*f.Outputs)
	Score(f, &State{walker: walker{walks: walksBeforeMasks}}, scores, parts)
	return scores
}

func checkKernels[F Float](t *testing.T, plain *plainForest, f *Forest, matrix [][]float64, parts []*column.Column) {
	for _, kernel := range kernels {
		got := scoreWith[F](kernel, f, parts)
		for i, row := range matrix {
			want := plainScore[F](plain, row)
			if !slices.Equal(got[i*f.Outputs:][:f.Outputs], want) {
				t.Fatalf("by %s, %v gives %v, want %v", kernel, row, got[i*f.Outputs:][:f.Outputs], want)
			}
		}
	}
}

func TestKernelsEqualAPlainWalk(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 1))
		plain := drawForest(r, 9, 1+r.IntN(11), []int{1, 2, 31, 256, 257, 700}[seed%6], 1+r.IntN(2))
		trees, err := read(plain.table.String())
		if err != nil {
			t.Fatal(err)
		}
		f := New(trees, plain.Options)
		matrix, parts := drawParts(r, []int{1, 2, 65, 256, 300}[seed%5])
		checkKernels[float32](t, plain, f, matrix, parts)
		checkKernels[float64](t, plain, f, matrix, parts)

		for i, row := range matrix {
			sums := make(totals, f.Outputs)
			f.Explain(new(State), parts, i, sums)
			for output, want := range plainScore[float64](plain, row) {
				if math.Abs(sums[output]-want) > 1e-12 {
					t.Fatalf("the reasons sum to %v, but the score is %v", sums[output], want)
				}
			}
		}
	}
}

type totals []float64

func (sums totals) Credit(output, _ int, amount float64) { sums[output] += amount }

func TestDamagedTreesAreRefused(t *testing.T) {
	const sound = `{"tests": [{"slot": 1, "thresholds": [1, 2], "missing": "lr"}], "nodes": [1, 0, 2], "values": [5, 6], "outputs": [0], "left_shares": [0.5]}`
	for _, c := range [][3]string{
		{"[1, 0, 2]", "[1, 0]", "cut short"},
		{"[1, 0, 2]", "[5, 0, 2]", "node 0 names a test or a value that is not there"},
		{"[1, 0, 2]", "[1, 0, 4]", "node 2 names a test or a value that is not there"},
		{"[1, 0, 2]", "[]", "at least one tree"},
		{"[1, 0, 2]", `"/w=="`, "node 0 is damaged"},
		{"[1, 0, 2]", "[1, 0, 2, 0]", "1 outputs, but there are 2 trees"},
		{`"tests": [`, `"tests": [` + strings.Repeat(`{"slot": 1, "sets": [], "missing": ""}, `, 2), "at most two groups"},
		{"[1, 2]", "[2, 1]", "rising order"},
		{"[1, 2]", `[1, "NaN"]`, "rising order"},
		{`"lr"`, `"l"`, `"l" or "r" for each test`},
		{"[5, 6]", `[5, "Infinity"]`, "finite numbers"},
		{"[0]", "[65536]", "from 0 to 65535"},
		{"[0.5]", "[1.5]", "from 0 to 1 for each split"},
		{`"thresholds": [1, 2]`, `"sets": [[1], [-1]]`, "not negative"},
	} {
		_, err := read(strings.Replace(sound, c[0], c[1], 1))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}

// FuzzRead holds the kernels to each other on any table that loads, which also tries their unchecked indexes.
func FuzzRead(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 2))
	f.Add(drawForest(r, 2, 2, 3, 1).table.String())
	f.Add(drawForest(r, 1, 1, 2, 2).table.String())
	f.Add(`{"tests": [{"slot": 4, "sets": [[1]], "missing": "l"}], "nodes": "AQAC", "values": [1, 2]}`)
	_, parts := drawParts(r, 20)
	f.Fuzz(func(t *testing.T, text string) {
		trees, err := read(text)
		if err != nil || trees.HighestSlot() >= 9 || trees.Outputs > mostLaneOutputs {
			return
		}
		forest := New(trees, Options{Base: make([]float64, trees.Outputs)})
		walked := scoreWith[float64]("walk", forest, parts)
		for _, kernel := range kernels {
			if got := scoreWith[float64](kernel, forest, parts); fmt.Sprint(got) != fmt.Sprint(walked) {
				t.Errorf("%s give %v, and a walk %v", kernel, got, walked)
			}
		}
	})
}
