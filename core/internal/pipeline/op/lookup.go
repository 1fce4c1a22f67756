package op

import (
	"math"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
)

var lookupDef = &Def{
	Name: "lookup",
	Doc:  "Gives a value the id of its place in a vocabulary.",
	Params: []Param{
		{Name: "vocabulary", Type: List, Learned: true, Doc: "Distinct values of the input's type. Fitted by falling count, then rising value."},
		{Name: "ids", Type: List, Doc: "An id for each value of the vocabulary, in place of its position. Values may share one; -1 gives none."},
		{Name: "oov_buckets", Type: Integer, Default: "0", Doc: "Unknown values hash into this many ids after the vocabulary."},
		{Name: "oov_first", Type: Flag, Default: "false", Doc: "Puts those ids before the vocabulary."},
		{Name: "unknown_id", Type: Integer, Default: "-1", Doc: "The id of an unknown value if there are no such buckets; -1 gives it none."},
		{Name: "reject_unknown", Type: Flag, Default: "false", Doc: "An unknown value makes its row invalid."},
		missingIDParam, saltParam,
		{Name: "oov_modulo", Type: Flag, Default: "false", Doc: "An unknown integer's bucket is itself, not its hash, modulo their number, as in Keras."},
		{Name: "mask", Doc: "A value that stands for padding, as in Keras. It is never fitted into the vocabulary."},
		{Name: "mask_id", Type: Integer, Default: "0", Doc: "0 moves all other ids up by one; -1 gives the mask none."},
	},
	Build: buildLookup,
	Fit:   lookupFit{},
	FitParams: []Param{
		{Name: "min_count", Type: Integer, Default: "1", Doc: "Rarer values are left out."},
		{Name: "max_size", Type: Integer, Doc: "Only this many of the most frequent values are kept."},
		{Name: "order", Type: Choice, Choices: []string{"count", "keras", "value"}, Default: `"count"`,
			Doc: "keras breaks ties by falling value; value sorts by it alone, as scikit-learn does."},
	},
}

type lookup struct {
	vocabulary           *hashtable.Values
	numbers              *column.Column // The vocabulary, unless it is of strings.
	first, firstOOV      int64
	oovBuckets           int64
	unknownID, missingID int64
	maskAt, maskID       int64 // The mask comes after the vocabulary in the table.
	ids, salt            []int64
	positions            hashtable.Ints // Numbers the distinct ids, for label.
	firsts               []int64        // For each of those, its first place in the vocabulary.
	modulo, rejects      bool
}

func buildLookup(b *Builder) Op {
	t := b.In[0].Want
	node := b.Get("vocabulary")
	l := &lookup{oovBuckets: b.Get("oov_buckets").Integer(0, math.MaxInt64/2), unknownID: b.Get("unknown_id").Integer(-1, math.MaxInt64-1)}
	l.vocabulary, l.numbers = node.Vocabulary(t.Kind, b.Get("mask"))
	l.maskAt = int64(l.vocabulary.Len())
	l.maskID = -1
	l.salt = readSalt(b)
	l.modulo = b.Get("oov_modulo").Flag()
	l.rejects = b.Get("reject_unknown").Flag()
	if b.Get("mask").Exists() {
		l.maskAt--
		l.maskID = b.Get("mask_id").Integer(-1, 0)
	}
	if l.oovBuckets > 1 {
		requireHashable(b, 0)
	}
	b.Require(0, !l.modulo || t.Kind.IsInteger(), `integers for "oov_modulo"`)
	if l.oovBuckets > 0 && l.unknownID >= 0 {
		b.Get("unknown_id").Fail(`this cannot be given with "oov_buckets"`)
	}
	start := l.maskID + 1
	known := l.readIDs(b.Get("ids"))
	l.first = start
	l.firstOOV = start + known
	if b.Get("oov_first").Flag() {
		l.first = start + l.oovBuckets
		l.firstOOV = start
	}
	var buckets int64
	l.missingID, buckets = readMissingID(b, max(start+known+l.oovBuckets, l.unknownID+1))
	op := Op{Type: t.IDs(buckets), Elementwise: !l.rejects, Label: l.label, Run: l.run}
	if t.Kind == column.String && op.Elementwise {
		op.ID = l.idOfString
	}
	return op
}

// readIDs returns how many ids the vocabulary takes.
func (l *lookup) readIDs(n *spec.Node) (count int64) {
	if !n.Exists() {
		return l.maskAt
	}
	for at, item := range n.List() {
		id := item.Integer(-1, math.MaxInt32)
		if _, added := l.positions.Add(id); added {
			l.firsts = append(l.firsts, int64(at))
		}
		l.ids = append(l.ids, id)
		count = max(count, id+1)
	}
	n.Expect(int64(len(l.ids)) == l.maskAt, "an id for each value of the vocabulary")
	return count
}

func (l *lookup) run(c *Call) {
	in := c.In[0]
	ids := c.IDs()
	unknown := l.vocabulary.FindAll(ids, in)
	mapped := int64(l.vocabulary.Len()) > l.maskAt || l.ids != nil
	if l.oovBuckets == 1 && l.first == 1 && !mapped && !l.rejects {
		for i := range ids {
			ids[i]++ // This also takes an unknown value from -1 to 0.
		}
	} else if unknown > 0 || l.first != 0 || mapped {
		for i, number := range ids {
			if number < 0 {
				ids[i] = l.unknown(c, i)
			} else {
				ids[i] = l.known(number)
			}
		}
	}
	if in.Kind.IsFloat() {
		markNaNs(c)
	}
	c.SetMissingIDs(l.missingID)
}

func (l *lookup) idOfString(c *Call, i int) int64 {
	in := c.In[0]
	if len(in.Missing) > 0 && in.Missing[i] {
		return l.missingID
	}
	if number := l.vocabulary.FindString(in, i); number >= 0 {
		return l.known(number)
	}
	return l.unknown(c, i)
}

// known returns the id of the value with that number in the table.
func (l *lookup) known(number int64) int64 {
	if number == l.maskAt {
		return l.maskID
	}
	if l.ids != nil {
		number = l.ids[number]
	}
	return (number + l.first) | number>>63 // The id -1 stays -1.
}

func (l *lookup) unknown(c *Call, i int) int64 {
	in := c.In[0]
	if l.rejects && !in.IsMissing(i) {
		c.Reject("unknown", in, i, "a value in the vocabulary")
	}
	switch {
	case l.oovBuckets == 0:
		return l.unknownID
	case l.oovBuckets == 1:
		return l.firstOOV
	case l.modulo:
		return l.firstOOV + (in.I64[i]%l.oovBuckets+l.oovBuckets)%l.oovBuckets
	}
	return l.firstOOV + int64(salted(l.salt, in, i)%uint64(l.oovBuckets))
}

func (l *lookup) label(id int64) string {
	at := id - l.first
	if l.ids != nil && at >= 0 {
		number := []int64{at}
		l.positions.FindAll(number, number)
		if number[0] < 0 {
			at = -1
		} else {
			at = l.firsts[number[0]]
		}
	}
	switch {
	case at >= 0 && at < l.maskAt && l.numbers == nil:
		return string(l.vocabulary.Strings().Bytes(int(at)))
	case at >= 0 && at < l.maskAt:
		return spec.ValueOf(l.numbers, int(at)).String()
	case id == l.maskID:
		return "(mask)"
	case id == l.unknownID || l.oovBuckets == 1 && id == l.firstOOV:
		return "(unknown)"
	case id >= l.firstOOV && id < l.firstOOV+l.oovBuckets:
		return fault.Sprintf("(unknown %d)", id-l.firstOOV)
	}
	return extraLabel(id, l.missingID)
}
