package batch

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/fault"
)

const sample = "dense_features_size: 3 dense: [{name: a original_type: 0 size: 2}{name: b original_type: 1 size: 1}] sparse: [{name: c original_type: 0 size: 10}]"

// What tensor_forest writes for a sparse input.
const unknownWidth = "dense_features_size: 0 dense: [] sparse: [{name: all_sparse original_type: 0 size: -1}]"

func mustParse(t *testing.T, text string) *DataSpec {
	t.Helper()
	s, err := ParseDataSpec(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestReadsAndWritesTheOriginalForm(t *testing.T) {
	for _, text := range []string{sample, unknownWidth} {
		spaced := "\ufeff" + strings.NewReplacer(" ", "\r\n\t", "}", " } ").Replace(text) + "\n"
		for _, given := range []string{text, spaced} {
			if got := mustParse(t, given).String(); got != text {
				t.Errorf("got %s, want %s", got, text)
			}
		}
	}
	if got, _ := mustParse(t, sample).Dense().Slot(2); got != (DataSpecSlot{DataSpecColumn{"b", OriginalCategorical, 1}, 1, 0}) {
		t.Errorf("slot 2 is %v", got)
	}
	if got, _ := mustParse(t, unknownWidth).Sparse().Slot(99); got.Name != "all_sparse" || got.Offset != 99 {
		t.Errorf("sparse slot 99 is %v", got)
	}
}

func TestBadTextSaysWhatIsWrong(t *testing.T) {
	for _, c := range [][3]string{
		{sample, "", `found the end of the text in the data spec, expected "dense_features_size:"`},
		{"size: 3", "size: 4", "dense_features_size is 4, but the sizes of the dense columns add up to 3"},
		{"size: 2", "size: 2x", `line 1, column 64: found "2x"`},
		{"size: 2", "size: -1", `the dense column "a" has size -1`},
		{"size: 2", "size: 99999999999999999999", "expected a whole number"},
		{"size: 2", "size: 2000000000", "over the limit of 1073741824"},
		{"size: 1}", "size: 9223372036854775807}", "over the limit"},
		{"type: 1", "type: 7", `"b" has original_type 7`},
		{"name: a", "name: a b", `found "b" in the data spec, expected "original_type:"`},
		{"name: a", `name: "a`, "expected a closing quote"},
		{"name: a", "name: \xff", "expected a name in UTF-8"},
		{"10}]", "10}", `expected "{" or "]"`},
		{"10}]", "10}] x", "expected the end of the text"},
		{"10}", "-1}{name: d original_type: 0 size: 1}", `"c" has size -1`},
	} {
		_, err := ParseDataSpec(strings.Replace(sample, c[0], c[1], 1))
		if !errors.As(err, new(*fault.Error)) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestMemoryFollowsColumns(t *testing.T) {
	s := mustParse(t, "dense_features_size: 1073741824 dense: [{name: a original_type: 0 size: 1073741824}] sparse: [{name: b original_type: 1 size: 9007199254740991}]")
	if got, err := s.Sparse().Slot(MaxSparseSlots - 1); err != nil || got.Offset != MaxSparseSlots-1 {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := s.Dense().Slot(math.MaxInt); err == nil {
		t.Error("a slot past the end was found")
	}
}

func TestEditsAgreeWithAListOfSlots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s DataSpec
		var want []DataSpecColumn
		for range 12 {
			c := DataSpecColumn{rapid.String().Draw(t, "name"), rapid.IntRange(0, 1).Draw(t, "type"), rapid.IntRange(-1, 4).Draw(t, "size")}
			index := rapid.IntRange(-1, len(want)+1).Draw(t, "index")
			count := rapid.IntRange(0, 2).Draw(t, "count")
			valid := c.Size >= 0 && index >= 0 && index+count <= len(want)
			if err := s.Dense().Splice(index, count, c); (err == nil) != valid {
				t.Fatalf("splice gave %v", err)
			}
			if valid {
				want = slices.Replace(want, index, index+count, c)
			}
			slot := 0
			for i, c := range want {
				for offset := range c.Size {
					if got, _ := s.Dense().Slot(slot); got != (DataSpecSlot{c, i, offset}) {
						t.Fatalf("slot %d is %v", slot, got)
					}
					slot++
				}
			}
			if _, err := s.Dense().Slot(slot); err == nil || s.Dense().Size() != slot {
				t.Fatalf("size is %d, want %d", s.Dense().Size(), slot)
			}
		}
		back, err := ParseDataSpec(s.String())
		if err != nil || !slices.Equal(back.Dense().Columns(), want) {
			t.Fatalf("%s did not read back: %v", &s, err)
		}
	})
}

func FuzzParseDataSpec(f *testing.F) {
	f.Add(sample)
	f.Add(unknownWidth)
	f.Add(strings.Replace(sample, "name: a", `name: "a {\"b\"} \u00e9"`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseDataSpec(text)
		if err != nil {
			return
		}
		back := mustParse(t, s.String())
		if !slices.Equal(back.Dense().Columns(), s.Dense().Columns()) || !slices.Equal(back.Sparse().Columns(), s.Sparse().Columns()) {
			t.Fatalf("%q reads back as %q", s, back)
		}
	})
}
