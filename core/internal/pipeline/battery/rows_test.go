package battery

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// awkward has the values, as JSON, that operators get wrong.
var awkward = map[column.Kind][]string{
	column.Float32:   strings.Fields(`0 -0.0 1 -1 0.5 -2 1e-45 3.4e38 -3.4e38 16777217 "NaN" "Infinity" "-Infinity"`),
	column.Float64:   strings.Fields(`0 -0.0 1 -1 0.5 -2 5e-324 1.7e308 -1.7e308 1e19 "NaN" "Infinity" "-Infinity"`),
	column.Int32:     strings.Fields(`0 1 -1 2147483647 -2147483648`),
	column.Int64:     strings.Fields(`0 1 -1 9007199254740993 9223372036854775807 -9223372036854775808`),
	column.Uint64:    strings.Fields(`0 1 9223372036854775808 18446744073709551615`),
	column.Bool:      {"true", "false"},
	column.Timestamp: strings.Fields(`"0001-01-01" "9999-12-31T23:59:59.999999Z" "1969-12-31T23:59:59.5Z" "2024-02-29"`),
	column.String: {`""`, `" "`, `"a\u0000b"`, `"ÉCOLE ΟΔΟΣ İ"`, `"café नमस्ते 한 😀"`, `",, a,\t\n"`, `"-1"`, `"__proto__"`,
		`"` + strings.Repeat("the long tail ", 6) + `"`},
}

// ordinary draws a value that any operator can be fitted on.
func ordinary(rng *rand.Rand, kind column.Kind) string {
	switch kind {
	case column.Float32, column.Float64:
		return fmt.Sprint(0.01 + 5*rng.ExpFloat64())
	case column.Bool:
		return fmt.Sprint(rng.IntN(2) == 0)
	case column.Timestamp:
		return fmt.Sprintf(`"%d-%02d-%02dT%02d:30:00Z"`, 1960+rng.IntN(80), 1+rng.IntN(12), 1+rng.IntN(28), rng.IntN(24))
	case column.String:
		return json.Of([]string{"a", "b", "c", "d", "The cat and a hat.", "b c"}[rng.IntN(6)]).String()
	}
	return fmt.Sprint(1 + rng.IntN(4))
}

// drawRows returns rows of the inputs as JSON. Of their values, that share is awkward or null.
func drawRows(inputs []*spec.Input, seed uint64, n int, share float64) []string {
	rng := rand.New(rand.NewPCG(seed, 0))
	draw := func(kind column.Kind) string {
		x := rng.Float64()
		switch {
		case x >= share:
			return ordinary(rng, kind)
		case x < share/4:
			return "null"
		}
		return awkward[kind][rng.IntN(len(awkward[kind]))]
	}
	rows := make([]string, n)
	for row := range rows {
		var cells []string
		usualLength := rng.IntN(5) // so that ids and their weights mostly pair up
		for _, in := range inputs {
			values := make([]string, in.Type.Width)
			if in.Type.Layout == column.List {
				values = make([]string, usualLength)
				if rng.Float64() < share/4 {
					values = make([]string, rng.IntN(9))
				}
			}
			for i := range values {
				values[i] = draw(in.Type.Kind)
			}
			cell := strings.Join(values, ",")
			if in.Type.Layout != column.Scalar {
				cell = "[" + cell + "]"
				if rng.Float64() < share/8 {
					cell = "null"
				}
			}
			cells = append(cells, fmt.Sprintf("%q:%s", in.Name, cell))
		}
		rows[row] = "{" + strings.Join(cells, ",") + "}"
	}
	return rows
}

// blankRow gives every input the value that blank spells for its type.
func blankRow(inputs []*spec.Input, blank func(column.Type) string) string {
	var cells []string
	for _, in := range inputs {
		cells = append(cells, fmt.Sprintf("%q:%s", in.Name, blank(in.Type)))
	}
	return "{" + strings.Join(cells, ",") + "}"
}
