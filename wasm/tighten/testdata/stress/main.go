// Stress does all that the passes could break, and prints what it finds. Like the module, it has no reflection.
package main

import (
	"runtime"
	"strconv"
)

type tree struct {
	left, right *tree
	label       string
}

// build collects at some leaves, when every frame above holds pointers that only the stack has.
func build(depth, seed int) *tree {
	if depth == 0 {
		if seed%97 == 0 {
			runtime.GC()
		}
		return &tree{label: strconv.Itoa(seed * 1001)}
	}
	left := build(depth-1, 2*seed)
	label := strconv.Itoa(seed * 1003)
	return &tree{left, build(depth-1, 2*seed+1), label}
}

func (t *tree) sum() (sum uint32) {
	if t == nil {
		return 1
	}
	for _, c := range []byte(t.label) {
		sum = sum*31 + uint32(c)
	}
	return sum + 7*t.left.sum() + 11*t.right.sum()
}

// descend grows the stack, which moves it, while frames point into one another from inside loops.
func descend(depth int, above *[8]int) int {
	var own [8]int
	for i := range own {
		for j := range 2 {
			own[i] += above[(i+j)%8] + depth
			if i == 3 && j == 1 && depth > 0 {
				own[i] += descend(depth-1, &own)
			}
		}
		own[i] %= 1009
	}
	if depth == 0 {
		runtime.GC()
	}
	above[0]++
	return own[0] + own[3] + own[7]
}

// fail breaks each kind of check, and recovers with a pointer still live.
func fail(kind int, values []int, table map[string]int) (outcome string) {
	kept := &tree{label: strconv.Itoa(kind * 1007)}
	defer func() {
		_, isFault := recover().(runtime.Error)
		runtime.GC()
		outcome += kept.label + strconv.FormatBool(isFault)
	}()
	switch kind {
	case 0:
		values[kind+5] = 1
	case 1:
		outcome = kept.left.label
	case 2:
		values = values[kind : 1 : kind-1+len(table)]
	case 3:
		kind /= len(table)
	case 4:
		table["a"] = 1
	case 5:
		kind = any(outcome).(int)
	case 6:
		panic(kept)
	}
	return strconv.Itoa(kind + len(values))
}

type sizer interface{ size() int }

type namer interface {
	sizer
	Name() string
}

type small int

func (s small) size() int { return int(s) }

func (t *tree) size() int    { return len(t.label) }
func (t *tree) Name() string { return t.label }

// large has too many pointers for a stored mask, so the collector works that out from its fields.
type large struct {
	gap   [3]int
	trees [20_000]*tree
	last  *tree
}

type key struct {
	name string
	n    int
}

//go:noinline
func describe(value any) string {
	switch value := value.(type) {
	case namer:
		return value.Name()
	case sizer:
		return strconv.Itoa(value.size())
	case key:
		return value.name
	case []string:
		return value[0]
	case int, int8, int16, int32, uint, float64:
		return "number"
	}
	return "other"
}

// roundUp reads its divisor from the frame straight after the division, which in WebAssembly is a call.
//
//go:noinline
func roundUp(n, unit int) (rounded int, name string) {
	name = describe(n)
	return (n + unit - 1) / unit * unit, name
}

func main() {
	rounded, _ := roundUp(256, 7)
	println("rounded", rounded)
	println("trees", build(9, 1).sum())
	println("stack", descend(1500, new([8]int)))
	for kind := range 8 {
		println("check", fail(kind, make([]int, 2), nil))
	}

	wide := &large{last: build(2, 3)}
	table := map[key]*tree{}
	for i := range 300 {
		wide.trees[i*60] = build(1, i)
		table[key{strconv.Itoa(i * 1001), i}] = build(1, i+1)
	}
	runtime.GC()
	sum := build(7, 2).sum() + wide.last.sum() // It takes the place of anything that was wrongly freed.
	for i := range 300 {
		sum += wide.trees[i*60].sum() + table[key{strconv.Itoa(i * 1001), i}].sum()
	}
	println("tables", sum)

	for _, value := range []any{wide.last, small(4), key{"k", 1}, []string{"s"}, int16(300), 2.5, wide, struct{}{}} {
		println("type", describe(value))
	}
}
