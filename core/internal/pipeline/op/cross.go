package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

var crossDef = &Def{
	Name: "cross",
	Doc: "Gives each combination of its inputs' values an id, by TensorFlow's hashed cross. Scalars give one id, " +
		"which is missing if any of them is. Lists give a list, in which the last input changes fastest.",
	Many: true,
	Params: []Param{
		bucketsParam,
		{Name: "hash_key", Type: Integer, Default: "956888297470", Doc: "Where the hash starts. The default is TensorFlow's, 0xDECAFCAFFE."},
	},
	Build: buildCross,
}

type cross struct{ key, buckets uint64 }

type crossScratch struct{ combined, counts, prefixes []int64 }

func buildCross(b *Builder) Op {
	key, ok := b.Get("hash_key").Uint()
	b.Get("hash_key").Expect(ok, "a whole number that is not negative")
	b.Get("inputs").Expect(len(b.In) > 1, "at least two names")
	x := cross{key, uint64(readBuckets(b))}
	t := column.ScalarOf(column.Int64)
	run := x.scalars
	for i, in := range b.In {
		requireHashable(b, i)
		if in.Type.Layout != column.Scalar {
			t = column.ListOf(column.Int64)
			run = x.lists
		}
	}
	return Op{Type: t.IDs(int64(x.buckets)), Run: run}
}

// chain is TensorFlow's FingerprintCat64.
func chain(h, next uint64) uint64 {
	const k = 0xc6a4a7935bd1e995
	next *= k
	h = (h ^ k ^ (next^next>>47)*k) * k
	h = (h ^ h>>47) * k
	return h ^ h>>47
}

// crossed returns a column's values as a cross hashes them: the bits of an integer, or the fingerprint of a string.
func crossed(in *column.Column, scratch *[]int64) []int64 {
	if in.Kind != column.String {
		return in.I64
	}
	hashes := raw.Resize(scratch, len(in.Spans))
	fingerprints(hashes, in, 0)
	return hashes
}

func (x cross) scalars(c *Call) {
	s := Scratch[crossScratch](c)
	out := &c.Out
	ids := raw.Resize(&out.I64, out.Rows)
	out.Missing = out.Missing[:0]
	for k, in := range c.In {
		values := crossed(in, &s.combined)[:len(ids)]
		switch k {
		case 0:
			for i, v := range values {
				ids[i] = int64(chain(x.key, uint64(v)))
			}
		case len(c.In) - 1:
			for i, v := range values {
				ids[i] = int64(chain(uint64(ids[i]), uint64(v)) % x.buckets)
			}
		default:
			for i, v := range values {
				ids[i] = int64(chain(uint64(ids[i]), uint64(v)))
			}
		}
		for i, missing := range in.Missing {
			if missing {
				out.MarkMissing(i, len(ids))
			}
		}
	}
	c.SetMissingIDs(-1)
}

// lists extends each row's partial hashes by one input at a time, so that a shared prefix is hashed once.
func (x cross) lists(c *Call) {
	s := Scratch[crossScratch](c)
	out := &c.Out
	counts, total := countCombinations(c, &s.counts)
	prefixes := raw.Resize(&s.prefixes, total)[:0]
	ids := raw.Resize(&out.I64, total)
	splits := raw.Resize(&out.Splits, out.Rows+1)
	splits[0] = 0
	for row, count := range counts {
		if count > 0 {
			prefixes = append(prefixes, int64(x.key))
		}
		splits[row+1] = int32(len(prefixes))
	}
	for _, in := range c.In {
		n := extend(ids, prefixes, splits, in, crossed(in, &s.combined))
		prefixes, ids = ids[:n], prefixes[:total] // The two buffers swap roles.
	}
	ids = out.I64[:len(prefixes)]
	for i, h := range prefixes {
		ids[i] = int64(uint64(h) % x.buckets)
	}
	out.I64 = ids
}

// countCombinations returns the most combinations that each row can have, and stops the batch if they pass a limit.
func countCombinations(c *Call, scratch *[]int64) (counts []int64, total int) {
	counts = raw.Resize(scratch, c.Out.Rows)
	most := int64(c.Limits.IDsPerRow)
	for k, in := range c.In {
		for row, count := range counts {
			if k == 0 {
				count = 1
			}
			if start, end := in.Row(row); count <= most || start == end { // A count past the limit is left alone, or it could overflow.
				counts[row] = count * int64(end-start)
			}
		}
	}
	for row, count := range counts {
		if count > most || 8*(total+int(count)) > c.Limits.OutputBytes {
			c.Allow(row, int(count), total)
		}
		total += int(count)
	}
	return counts, total
}

// extend chains each of a row's prefixes with each of its values, and moves the splits to the results.
func extend(dst, prefixes []int64, splits []int32, in *column.Column, values []int64) (n int) {
	from := int32(0)
	missing := in.Missing
	for row, to := range splits[1:] {
		start, end := in.Row(row)
		for _, prefix := range prefixes[from:to] {
			for i := start; i < end; i++ {
				if i >= len(missing) || !missing[i] {
					dst[n] = int64(chain(uint64(prefix), uint64(values[i])))
					n++
				}
			}
		}
		from = to
		splits[row+1] = int32(n)
	}
	return n
}
