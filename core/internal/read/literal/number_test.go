package literal

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
)

var (
	point = Style{Decimal: '.'}
	comma = Style{Decimal: ','}
)

func TestFloatSpellings(t *testing.T) {
	for _, c := range []struct {
		text  string
		style Style
		want  float64
	}{
		{" 42\t", Style{}, 42}, {"+1.5", Style{}, 1.5}, {".5", Style{}, .5}, {"5.", Style{}, 5}, {"007", Style{}, 7},
		{"1E-3", Style{}, .001}, {"1e-999", Style{}, 0}, {"-inf", Style{}, math.Inf(-1)}, {"Infinity", Style{}, math.Inf(1)},
		{"1,234.5", Style{}, 1234.5}, {"1.234,5", Style{}, 1234.5}, {"-1,234,567", Style{}, -1234567}, {"1.234.567", Style{}, 1234567},
		{"1'234.5", Style{}, 1234.5}, {"1\u202f234,5", Style{}, 1234.5}, {"1,5", Style{}, 1.5}, {"0,125", Style{}, .125},
		{"1234,567", Style{}, 1234.567}, {"1,5e3", Style{}, 1500}, {"1.234", Style{}, 1.234},
		{"\u22120.26", Style{}, -.26}, {"－８２．５", Style{}, -82.5}, {"(1,234.50)", Style{}, -1234.5}, {"0,26-", Style{}, -.26}, {"\u00a07\r\n", Style{}, 7},
		{"1,234", point, 1234}, {"1,234", comma, 1.234}, {"1.234", comma, 1234},
		{"1,234", Style{DecimalComma: true}, 1.234}, {"1.5", Style{DecimalComma: true}, 1.5},
	} {
		if got, expected := Float([]byte(c.text), c.style); got != c.want || expected != "" {
			t.Errorf("Float(%q, %+v) = %v, %q; want %v", c.text, c.style, got, expected, c.want)
		}
	}
	if got, expected := Float([]byte("NaN"), Style{}); !math.IsNaN(got) || expected != "" {
		t.Errorf("NaN is %v, %q", got, expected)
	}
}

func TestAlmostNumbersAreRefused(t *testing.T) {
	for _, text := range strings.Split("|-|.|-.|12abc|0x10|0x1p3|1_0|1e|e5|1e+|--1|1-|1 2|1..2|1.2.3|1,2,3|12,34.5|1,234,5|5,|1e999|½|$5|5%|in|(5)|(-1.5)|-1.5-|(1.5|()|\u2212|５a", "|") {
		if got, expected := Float([]byte(text), Style{}); expected == "" {
			t.Errorf("Float(%q) = %v", text, got)
		}
		if got, expected := Int([]byte(text), Style{}); expected == "" {
			t.Errorf("Int(%q) = %v", text, got)
		}
	}
	for text, style := range map[string]Style{"1,234": {}, "1.234": {DecimalComma: true}} {
		if _, expected := Float([]byte(text), style); expected != AmbiguousNumber {
			t.Errorf("%s expected %q", text, expected)
		}
	}
	for text, style := range map[string]Style{"1,5": point, "1.5": comma, "1,234.5": comma} {
		if _, expected := Float([]byte(text), style); expected == "" {
			t.Errorf("%q was read against its style", text)
		}
	}
}

func TestWholeNumbersAreExact(t *testing.T) {
	for text, want := range map[string]int64{
		"260.0": 260, "1e3": 1000, "-12.50e1": -125, "1,234,567": 1234567, "0e999999999999": 0, "-0": 0,
		"9007199254740993.0": 9007199254740993, "9223372036854775807": math.MaxInt64, "-9223372036854775808": math.MinInt64,
	} {
		if got, expected := Int([]byte(text), Style{}); got != want || expected != "" {
			t.Errorf("Int(%q) = %v, %q", text, got, expected)
		}
	}
	for _, text := range []string{"1.5", "1e-1", "9223372036854775808", "-9223372036854775809", "1e999999999999", "NaN", "1.0000000000000000000001"} {
		if got, expected := Int([]byte(text), Style{}); expected == "" {
			t.Errorf("Int(%q) = %v", text, got)
		}
	}
}

func TestBool(t *testing.T) {
	for want, texts := range map[bool]string{true: "true TRUE Yes y T 1", false: "false False NO n f 0"} {
		for text := range strings.FieldsSeq(texts) {
			if got, expected := Bool([]byte(" " + text)); got != want || expected != "" {
				t.Errorf("Bool(%q) = %v, %q", text, got, expected)
			}
		}
	}
	for _, text := range []string{"", "2", "tru", "\x11"} {
		if _, expected := Bool([]byte(text)); expected == "" {
			t.Errorf("Bool(%q) was read", text)
		}
	}
}

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

// checkNumber compares every reader with strconv and exact arithmetic. The bulk
// loops are given digits after the cell, which they must not take for part of it.
func checkNumber(t rapid.TB, text string) {
	cells := &batch.Cells{Tags: []batch.Tag{batch.Field}, Bits: []uint64{batch.Span(1, 1+len(text))}, Text: []byte("9" + text + "99999999999999999")}
	floats := make([]float64, 1)
	ints := make([]int64, 1)
	quickFloat := Floats(floats, cells, 0, Style{}) == 1
	quickInt := Ints(ints, cells, 0) == 1
	x, floatProblem := Float([]byte(text), Style{})
	n, intProblem := Int([]byte(text), Style{})
	u, uintProblem := Uint([]byte(text), Style{})
	if !decimal.MatchString(text) {
		if quickFloat || quickInt {
			t.Fatalf("%q was taken as plain", text)
		}
		return
	}
	want, err := strconv.ParseFloat(text, 64)
	if (err != nil) != (floatProblem != "") || err == nil && math.Float64bits(x) != math.Float64bits(want) ||
		quickFloat && math.Float64bits(floats[0]) != math.Float64bits(want) {
		t.Fatalf("%q: %v (%q), in bulk %v; want %v", text, x, floatProblem, floats[0], want)
	}
	exact, _ := new(big.Rat).SetString(text)
	if fits := exact.IsInt() && exact.Num().IsInt64(); fits != (intProblem == "") || fits && n != exact.Num().Int64() || quickInt && (!fits || ints[0] != n) {
		t.Fatalf("%q: int %v (%q), in bulk %v", text, n, intProblem, ints[0])
	}
	if fits := exact.IsInt() && exact.Num().IsUint64(); fits != (uintProblem == "") || fits && u != exact.Num().Uint64() {
		t.Fatalf("%q: uint %v (%q)", text, u, uintProblem)
	}
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	texts := rapid.OneOf(rapid.StringMatching(`-?[0-9]{0,10}\.?[0-9]{0,11}`), rapid.StringMatching(`[-0-9./:e ,ÿ]{0,17}`), rapid.StringMatching(decimal.String()))
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(texts, 40, 40).Draw(t, "texts") {
			checkNumber(t, text)
		}
	})
}

func TestFloatsLeavesPointsToACommaStyle(t *testing.T) {
	span := batch.Span(0, 5)
	cells := &batch.Cells{Tags: []batch.Tag{batch.Numeral, batch.Field}, Bits: []uint64{span, span}, Text: []byte("1.234   ")}
	if next := Floats(make([]float64, 2), cells, 0, comma); next != 1 {
		t.Errorf("stopped at %d: only the JSON numeral is plain", next)
	}
}

func TestGapsBecomeNaNOnlyIfAllowed(t *testing.T) {
	span := batch.Span(0, 2)
	got := make([]float64, 4)
	cells := &batch.Cells{Tags: []batch.Tag{batch.Field, batch.Absent, batch.Null, batch.Field}, Bits: []uint64{span, math.MaxUint64, span, span}, Text: []byte("-7        ")}
	if next, gaps := FloatsOrGaps(got, cells, 0, Style{}, false); next != 1 || gaps {
		t.Errorf("stopped at %d, gaps %v", next, gaps)
	}
	if next, gaps := FloatsOrGaps(got, cells, 0, Style{}, true); next != 4 || !gaps || !math.IsNaN(got[1]) || !math.IsNaN(got[2]) || got[3] != -7 {
		t.Errorf("stopped at %d, gaps %v: %v", next, gaps, got)
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"-12.5", "1,234.5", "18446744073709551615", "1e3", "0.1234567890123"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkNumber(t, text) })
}

func BenchmarkFloats(b *testing.B) {
	for _, text := range []string{"39", "-1234.56", "41.899602111"} {
		cells := &batch.Cells{Text: []byte(text + "                ")}
		for range batch.ChunkRows {
			cells.Tags, cells.Bits = append(cells.Tags, batch.Field), append(cells.Bits, batch.Span(0, len(text)))
		}
		dst := make([]float64, batch.ChunkRows)
		b.Run(text, func(b *testing.B) {
			for i := 0; i < b.N; i += len(dst) {
				Floats(dst, cells, 0, Style{})
			}
		})
	}
}
