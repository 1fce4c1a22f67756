package expr_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/expr"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

const inputs = `{
	"a": {"type": "float64"}, "b": {"type": "float64"}, "f": {"type": "float32"}, "gap": {"type": "float64"},
	"m": {"type": "int64"}, "n": {"type": "int64"}, "k": {"type": "int32"}, "u": {"type": "uint64"}, "hole": {"type": "int64"},
	"yes": {"type": "bool"}, "unsure": {"type": "bool"}, "s": {"type": "string"}, "blank": {"type": "string"},
	"t": {"type": "timestamp"}, "v": {"type": "float32", "shape": [3]}, "w": {"type": "int64", "shape": [2]},
	"xs": {"type": "float64", "list": true}, "ns": {"type": "int64", "list": true}, "none": {"type": "int64", "list": true},
	"tags": {"type": "string", "list": true}, "it` + "`" + `s odd": {"type": "int64"}}`

const row = `{"a": 3, "b": 2, "f": 0.1, "m": 9007199254740993, "n": -7, "k": 5, "u": 18446744073709551615, "yes": true, "s": "café's",
	"t": "2021-01-03T23:30:15Z", "v": [1, 2, 4], "w": [5, 6], "xs": [2, null, 8], "ns": [3, -1, 4], "none": [], "tags": ["x", "y"], "it` + "`" + `s odd": 4}`

func evaluate(expression string, rows ...string) (column.Type, []string, error) {
	return optest.Values(inputs, json.Members("y", json.Members("op", "expr", "expr", expression)).String(), rows...)
}

// Each line is an expression, then its type and value for the row above.
const results = `
100*(a-b)/b → float64 50
100*(a-b)/(b-2) → float64 null
-a ** 2 + 2 ** -b → float64 -8.75
2 ** a ** b - a - b - 1 → float64 506
a - -1 + .5 + 1e1 + 2.5E-1 → float64 14.75
a + gap → float64 null
gap ** 0 → float64 null
0 ** -a → float64 null
log(a - 3) → float64 null
log1p(b - 3) → float64 null
sqrt(-a) → float64 null
normal_quantile(b / 2) → float64 null
exp(a * 1000) → float64 "Infinity"
-a % b + -a // b → float64 -1
f == 0.1 → bool true
float64(f) == 0.1 → bool false
f * 3 → float32 0.3
f * (1 + 2) * yes → float32 0.3
f + k → float64 5.100000001490116
float32(a) / 7 → float32 0.42857143
m + 2 → int64 "9007199254740995"
m == 9007199254740992 → bool false
m * m → int64 null
m > -9223372036854775808 → bool true
n // 2 → int64 -4
n % k → int64 3
n % 0 → int64 null
n / 2 → float64 -3.5
n ** 3 → int64 -343
k ** -1 → float64 0.2
k + hole → int64 null
yes + yes → int64 2
u % 10 → uint64 5
u > 9223372036854775808 → bool true
u - 1 → int64 null
int(-a / b) → int64 -1
int(a * 1e19) → int64 null
floor(m) → int64 "9007199254740993"
round(a - 0.5) + round(a / 7, 2) → float64 2.43
abs(n) * sign(n) → int64 -7
clip(n, -2, 2) + min(k, 9, 4) + max(k, 6) → int64 8
round(a * 1000003, -5) → float64 3000000
hypot(a * 2.0 ** 700, 4 * 2.0 ** 700) / 2.0 ** 700 → float64 5
abs(-a * 0) → float64 0
max(t, '2030-01-01') → timestamp "2030-01-01T00:00:00Z"
min(a, gap) → float64 null
hypot(a, 4) + square(b) + pow(b, 3) + exp2(a) → float64 25
degrees(radians(a * 60)) == 180 and atan(a / 3) == pi() / 4 and a < inf() → bool true
a > b and not b >= a or a != a → bool true
unsure and a < b → bool false
unsure and a > b → bool null
unsure or yes → bool true
not unsure → bool null
gap < 1 → bool null
is_missing(gap) and is_missing(blank) and is_missing(hole) and not is_missing(s) → bool true
where(unsure, 1, 2) → int64 null
where(yes, a, gap) → float64 3
where(yes, null, s) → string null
where(a < b, "low", 'high') → string "high"
coalesce(hole, hole, k) → int64 5
s == 'café''s' and s < "d" and s != 'cafe' → bool true
blank == '' → bool null
s in ['x', "café's"] and n not in [7, 0] and f in [0.1] and k in [5, 5.5] → bool true
hole in [0] → bool null
k in [] → bool false
'y' in tags and k not in ns → bool true
contains(s, 'fé') and starts_with(s, 'ca') and not ends_with(s, 'ca') → bool true
length(s) * 10 + length(tags) → int64 62
v * 2 + f → float32[3] [2.1,4.1,8.1]
v / sum(v) > 0.2 → bool[3] [false,true,true]
xs * ns → float64[] [6,null,32]
ns * v → float64[] [3,-2,16]
ns + none → int64[] [null,null,null]
none + k → int64[] []
none + ns → int64[] [null,null,null]
sum(none * ns) → int64 null
all(none == ns) → bool null
coalesce(none, ns) → int64[] [3,-1,4]
none + none * 2 → int64[] []
ns in v → bool[] [false,false,true]
v in ns → bool[3] [false,false,true]
ns not in none → bool[] [true,true,true]
xs in v → bool[] [true,null,false]
v in xs → bool[3] [null,true,null]
tags in where(tags == 'x', 'y', 'x') → bool[] [true,true]
count(ns, -1) + count(ns > 0) * 10 + count(ns, v) * 100 + count(xs > 0) * 1000 → int64 2121
count_distinct(xs) + count_distinct(ns * 0) * 10 + count_distinct(none) → int64 12
median(ns) + median(w) → float64 8.5
median(xs) → float64 null
median(none) → float64 null
upper(tags) + '!' → string[] ["X!","Y!"]
concat(s, ' ', k, ' ', a, ' ', f, ' ', yes, ' ', u, ' ', t) → string "café's 5 3.0 0.1 true 18446744073709551615 2021-01-03T23:30:15Z"
concat(s, blank) → string null
lower(blank) → string null
split_part(s, '', 0) → string null
int(string(m)) → int64 "9007199254740993"
timestamp(unix_seconds(t) + 0.25) → timestamp "2021-01-03T23:30:15.250Z"
timestamp(string(t)) == t → bool true
timestamp(s) → timestamp null
from_local(to_local(t, '-06:00'), 'UTC') → timestamp "2021-01-03T17:30:15Z"
where(tags == 'x', s, tags) → string[] ["café's","y"]
sum(ns) + min(ns) * max(ns) → int64 2
mean(ns) + std(w) → float64 2.5
sum(xs) → float64 null
max(coalesce(xs, 0)) → float64 8
sum(none) → int64 0
mean(none) → float64 null
max(none) → int64 null
sum(ns + 4611686018427387904) → int64 null
any(xs > 5) and not all(xs > 5) and all(none > 0) → bool true
any(xs > 9) → bool null
first(ns) + last(ns) + w[1] + ns[k - 4] → int64 12
ns[3] → int64 null
t > '2021-01-03' and t < "2021-01-04T05:00:30+05:30" → bool true
t - '2021-01-03T23:00:00Z' → float64 1815
t + hours(0.5) - minutes(1) → timestamp "2021-01-03T23:59:15Z"
(t + days(2) - t) / days(1) → float64 2
unix_seconds(t) → float64 1609716615
year(t) * 100 + week(t) → int64 202153
weekday(t) * 10 + weekday(t, '+01:00') → int64 60
hour(t, '-03:30') → int64 20
cyclic_sin(k + 1, 24) + cyclic_cos(k + 1, 24) → float64 1
cyclic_cos(n + 1, 12) → float64 -1
distance_km(a, b, a, b + 360) → float64 0
round(distance_km(a, b, -a, b + 180)) → float64 20015
round(distance_km(36.12, -86.67, 33.94, -118.4 + a * 0)) → float64 2886
`

func TestResults(t *testing.T) {
	for line := range strings.Lines(results[1:] + expr.Quote("it`s odd") + " * 2 → int64 8") {
		expression, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
		typ, values, err := evaluate(expression, row)
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if got := typ.String() + " " + values[0]; got != want {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}

func TestInfiniteKeepsPoles(t *testing.T) {
	_, got, err := optest.Values(inputs, `{"y": {"op": "expr", "expr": "log(v - 2) + 1 / (v - 4)", "infinite": true}}`, row)
	if want := `[null,"-Infinity","Infinity"]`; err != nil || got[0] != want {
		t.Errorf("got %v, %v, want %s", got, err, want)
	}
}

func TestWrapKeepsTheLowestBits(t *testing.T) {
	_, got, err := optest.Values(inputs, `{"y": {"op": "expr", "expr": "m * m + n ** 30", "wrap": true}}`, row)
	m, power := int64(9007199254740993), int64(1)
	for range 30 {
		power *= -7
	}
	if want := json.Of(m*m + power).String(); err != nil || got[0] != want {
		t.Errorf("got %v, %v, want %s", got, err, want)
	}
}

func TestTextCannotGrowWithoutLimit(t *testing.T) {
	limits := limit.Default
	limits.OutputBytes = 1 << 20
	p, err := graph.Load(optest.Pipeline(inputs, `{"y": {"op": "expr", "expr": "length(replace(s, 'a', s))"}}`), limits)
	if err != nil {
		t.Fatal(err)
	}
	observer, _ := optest.Observe(p)
	_, err = observer.Values(json.Members("s", strings.Repeat("a", 2000)).String())
	if refusal := (*fault.Error)(nil); !errors.As(err, &refusal) || refusal.Code != fault.Limit {
		t.Errorf("got %v, want the limit outputBytes", err)
	}
}

const mistakes = `
a + * b → at character 5: expected a value, found "* b"
'é' + (a → at character 9: expected ")", found the end
a b → at character 3: expected an operator, found "b"
a > 1 && b > 1 → Did you mean "and"?
a = 1 → Did you mean "=="?
a ^ 2 → Did you mean "**"?
0 < a < 1 → at character 7: comparisons cannot be chained
s == 'x → at character 6: this quote is not closed
a + 0x10 → at character 5: "0x10" is not a number
a + 1.2.3 → "1.2.3" is not a number
a + sqr(b) → at character 5: no function is named "sqr". Did you mean "sqrt"?
_micros(t) → no function is named "_micros"
clip(a, 1) → "clip" has 2 arguments, expected 3
a + tagz → no input or feature is named "tagz". Did you mean "tags"?
1 + 2 → expected an expression that names an input or a feature
s * 2 → at character 3: "*" needs numbers, found text
s == 1 → "==" cannot combine a whole number (int64) with text
a and yes → "and" needs a condition, found a number
a == null → Use is_missing.
v + w → "+" cannot pair 3 values with 2
mean(a) → "mean" needs a list or a vector
hour(a) → "hour" needs a timestamp
hour(t, 'Europe/Paris') → at character 9: the pipeline lacks the rules of the time zone "Europe/Paris". Run "skewless embed"
hour(t, '.5') → lacks the rules of the time zone ".5"
hour(t, s) → needs a time zone in quotes
hour(s) → Read it with timestamp(text).
tags in s → use contains(text, part)
ns in k → "in" needs a list or a vector
mean(tags) → needs a number
count(s, 'a') → use "occurrences"
strip(s) → Did you mean "trim"?
lower(a) → "lower" needs text, found a number
substring(s, 0.5) → needs a whole number
replace_chars(s, 'z-a', '') → this set of characters is malformed
timestamp(s, '%Q') → expected a format made with %Y
t > 'soon' → at character 5: expected a date
t + t → "+" needs a number
a in [b] → needs plain numbers or texts
`

func TestMistakesAreExplained(t *testing.T) {
	deep := strings.Repeat("(", expr.MaxDepth) + "a → nested more than 64 deep\n"
	long := strings.Repeat("a+", expr.MaxSteps) + "a → more than 10000 steps"
	for line := range strings.Lines(mistakes[1:] + deep + long) {
		expression, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
		if _, _, err := evaluate(expression, row); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "features.y.expr") {
			t.Errorf("%.40s: got %v, want %s", expression, err, want)
		}
	}
}

func TestMeaningLeavesOutSpelling(t *testing.T) {
	meaning := func(text string) string {
		return string(expr.Parse(spec.Detached(json.Of(text))).AppendMeaning(nil))
	}
	if meaning("a+b*2") != meaning(" `a` + (b * 2)") || meaning("a+b*2") == meaning("(a+b)*2") || meaning("a+1") == meaning("a+'1'") {
		t.Error("the meaning must follow the expression's structure alone")
	}
}

// checkExpression wants it refused as a fault of the pipeline, or else to give a row the same value in any batch.
func checkExpression(t *testing.T, expression string) {
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%s: %v", expression, r)
		}
	}()
	_, among, err := evaluate(expression, "{}", row, `{"ns": [1], "s": "x", "n": -9223372036854775808}`)
	if refusal := (*fault.Error)(nil); errors.As(err, &refusal) && (refusal.Code == fault.Spec || refusal.Code == fault.Limit) {
		return
	}
	if _, alone, _ := evaluate(expression, row); err != nil || alone[0] != among[1] {
		t.Errorf("%s: got %v alone, and %v among others (%v)", expression, alone, among, err)
	}
}

func FuzzExpression(f *testing.F) {
	for line := range strings.Lines(results + mistakes) {
		expression, _, _ := strings.Cut(line, " → ")
		f.Add(expression)
	}
	f.Fuzz(checkExpression)
}
