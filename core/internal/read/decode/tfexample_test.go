package decode_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/read/decode"
)

var examples = decode.Options{Format: decode.Examples}

func message(number protowire.Number, contents []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), contents)
}

func texts(values ...string) []byte {
	var list []byte
	for _, v := range values {
		list = append(list, message(1, []byte(v))...)
	}
	return message(1, list)
}

func floats(values ...float32) []byte {
	var packed []byte
	for _, v := range values {
		packed = protowire.AppendFixed32(packed, math.Float32bits(v))
	}
	return message(2, message(1, packed))
}

func ints(values ...int64) []byte {
	var packed []byte
	for _, v := range values {
		packed = protowire.AppendVarint(packed, uint64(v))
	}
	return message(3, message(1, packed))
}

// example takes names and encoded features in turn.
func example(features ...any) []byte {
	var entries []byte
	for i := 0; i < len(features); i += 2 {
		entries = append(entries, message(1, append(message(1, []byte(features[i].(string))), message(2, features[i+1].([]byte))...))...)
	}
	return message(1, entries)
}

func framed(record []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(record))), record...)
}

func TestExamples(t *testing.T) {
	unpacked := []byte{1 << 3, 5, 1 << 3, 6}
	for want, record := range map[string][]byte{
		"0:s=[x ] f=[1.5 -2] n=[-1 300 9223372036854775807]": example("s", texts("x", ""), "f", floats(1.5, -2), "n", ints(-1, 300, math.MaxInt64)),
		"0:empty=[] kindless=<nil>":                          example("empty", ints(), "kindless", []byte{}),
		"0:":                                                 {},
		"0:unpacked=[5 6] f=[1]":                             example("unpacked", message(3, unpacked), "f", message(2, []byte{1<<3 | 5, 0, 0, 0x80, 0x3f})),
		"0:joined=[1 2] replaced=[x]":                        example("joined", append(ints(1), ints(2)...), "replaced", append(ints(1), texts("x")...)),
		"0:a=[2] b=[3]":                                      append(example("a", ints(1), "b", ints(3)), example("a", ints(2))...),
		"0:key last=[7]":                                     message(1, message(1, append(message(2, ints(7)), message(1, []byte("key last"))...))),
		"0:beside unknown fields=[7]":                        append([]byte{9 << 3, 1}, example("beside unknown fields", append(ints(7), message(8, nil)...))...),
	} {
		wantRows(t, string(framed(record)), examples, want)
	}
}

func TestListsOfEverySizeAreRead(t *testing.T) {
	rapid.Check(t, func(check *rapid.T) {
		n := rapid.SliceOfN(rapid.Int64(), 0, 40).Draw(check, "n")
		f := rapid.SliceOfN(rapid.SampledFrom([]float32{0, 1.5, -2}), 0, 40).Draw(check, "f")
		s := rapid.SliceOfN(rapid.StringMatching("[a-z]{0,30}"), 0, 10).Draw(check, "s")
		record := example("n", ints(n...), "f", floats(f...), "s", texts(s...), "last", ints(1))
		wantRows(t, string(framed(record)), examples, fmt.Sprintf("0:n=%v f=%v s=%v last=[1]", n, f, s))
	})
}

func TestABadExampleIsNamedByNumber(t *testing.T) {
	good := framed(example("a", ints(1)))
	wantError(t, string(good)+string(good[:len(good)-1]), examples, "record 2 is cut short")
	for _, record := range [][]byte{[]byte("text"), good[4 : len(good)-1], example("a", message(2, message(1, []byte{1, 2, 3}))), example("a", message(3, message(1, []byte{0x80})))} {
		wantError(t, string(good)+string(framed(record)), examples, "record 2 is not a tf.Example")
	}
}

func FuzzExamples(f *testing.F) {
	f.Add(example("s", texts("x", ""), "f", floats(1.5), "n", ints(-1, 300)))
	f.Fuzz(func(t *testing.T, record []byte) {
		r, err := read(t, string(framed(record))+string(framed(record)), examples)
		if err == nil && (len(r.Rows) != 2 || fmt.Sprint(r.Rows[0].Values) != fmt.Sprint(r.Rows[1].Values)) {
			t.Fatalf("one record twice gave %v", r.Rows)
		}
	})
}
