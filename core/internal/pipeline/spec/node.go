package spec

import (
	"slices"
	"strconv"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/zone"
	"github.com/skewless/skewless/internal/json"
)

// Node is a value of the pipeline file with its place. Its methods return the value as
// the type asked for or else fail: they panic with a [fault.Error] that [Catch] returns,
// which keeps the reading of some hundred parameters free of error plumbing.
type Node struct {
	json.Value
	parent *Node  // It is nil for the root.
	key    string // This is the node's key, if it is a member of an object.
	number int    // This is its place in a list, from 1, or else 0.
	offset int    // This is the place of the value or, if it is absent, of the object that lacks it.
	*surroundings
}

// surroundings are what a node shares with all that is inside it.
type surroundings struct {
	text   string     // This is the text of the whole file.
	zones  *Zones     // These are the zones that the file stores.
	zone   *zone.Zone // Times that have no offset are in this zone. It is nil for UTC.
	pinned bool       // The value is not in the text, so all that is inside it has its offset.
}

// Detached returns a node for a value that is in no file.
func Detached(v json.Value) *Node {
	return &Node{Value: v, surroundings: &surroundings{zones: &Zones{}, pinned: true}}
}

func rootOf(text string, v json.Value) *Node {
	return &Node{Value: v, offset: v.Offset(), surroundings: &surroundings{text: text, zones: &Zones{}}}
}

// Catch turns a failure of a [Node] into *err. It must be deferred.
func Catch(err *error) {
	if r := recover(); r != nil {
		failure, ok := r.(*fault.Error)
		if !ok {
			panic(r)
		}
		*err = failure
	}
}

// Place gives e this node's path, line and column.
func (n *Node) Place(e *fault.Error) *fault.Error {
	e.Path = n.Path()
	e.Line, e.Column = json.Position(n.text, n.offset)
	return e
}

// Path spells the way from the root to the node. Most nodes are never named in a message, so none keeps it.
func (n *Node) Path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.number > 0:
		return n.parent.Path() + "[" + strconv.Itoa(n.number-1) + "]"
	case n.parent.parent == nil:
		return pathStep(n.key)
	}
	return n.parent.Path() + "." + pathStep(n.key)
}

// Zones returns the time zones that the node's file stores.
func (n *Node) Zones() *Zones { return n.zones }

// Fail reports a fault at this node. It does not return.
func (n *Node) Fail(format string, args ...any) { n.FailWithHint("", format, args...) }

// FailWithHint is [Node.Fail] with a suggested fix.
func (n *Node) FailWithHint(hint, format string, args ...any) {
	panic(n.Place(fault.New(fault.Spec, format, args...).WithHint("%s", hint)))
}

// Expect fails, saying what was expected and what was found, unless ok.
func (n *Node) Expect(ok bool, what string) {
	if !ok {
		n.Fail("expected %s, found %s", what, n.Describe())
	}
}

// member returns a node for a value inside this one.
func (n *Node) member(key string, v json.Value) *Node {
	child := &Node{Value: v, parent: n, key: key, offset: n.offset, surroundings: n.surroundings}
	if v.Kind() != json.Absent && !n.pinned {
		child.offset = v.Offset()
	}
	return child
}

func (n *Node) item(i int, v json.Value) *Node {
	child := n.member("", v)
	child.number = i + 1
	return child
}

// Rewritten returns a node with another value, whose faults are reported at this one's place.
func (n *Node) Rewritten(v json.Value) *Node {
	pinned := *n.surroundings
	pinned.pinned = true
	rewritten := *n
	rewritten.Value = v
	rewritten.surroundings = &pinned
	return &rewritten
}

// List returns the items of a list, or none if the node is absent.
func (n *Node) List() []*Node {
	n.Expect(!n.Exists() || n.Kind() == json.Array, "a list")
	var items []*Node
	for c := n.Walk(); c.Next(); {
		items = append(items, n.item(len(items), c.Value))
	}
	return items
}

// Flag returns a boolean, which is false if the node is absent.
func (n *Node) Flag() bool {
	n.Expect(!n.Exists() || n.Kind() == json.Bool, "true or false")
	return n.True()
}

// Word returns a string, which is empty if the node is absent.
func (n *Node) Word() string {
	n.Expect(!n.Exists() || n.Kind() == json.String, "a string")
	return n.Text()
}

// Name returns a string that is not empty.
func (n *Node) Name() string {
	n.Expect(n.Text() != "", "a name")
	return n.Text()
}

// Choice returns the index of the node's string among choices, or -1 if the node is absent.
func (n *Node) Choice(choices ...string) int {
	if !n.Exists() {
		return -1
	}
	at := slices.Index(choices, n.Word())
	if at < 0 {
		n.FailWithHint(fault.Choose(n.Text(), choices), "%s is not known", n.Describe())
	}
	return at
}

// Number returns a number that is not NaN.
func (n *Node) Number() float64 {
	x, ok := n.Float()
	n.Expect(ok && x == x, "a number")
	return x
}

// Integer returns a whole number from low to high.
func (n *Node) Integer(low, high int64) int64 {
	v, ok := n.Int()
	if !ok || v < low || v > high {
		n.Expect(false, fault.Sprintf("a whole number from %d to %d", low, high))
	}
	return v
}

// Fields is an object whose members have been found.
type Fields struct {
	*Node
	Keys   []string
	Values []*Node
}

// Fields reads an object, which has no members if the node is absent. A key may not repeat.
func (n *Node) Fields() *Fields {
	n.Expect(!n.Exists() || n.Kind() == json.Object, "an object")
	f := &Fields{Node: n}
	if !n.Exists() {
		return f
	}
	const few = 4
	f.Keys = make([]string, 0, few)
	f.Values = make([]*Node, 0, few)
	for c := n.Walk(); c.Next(); {
		key := c.Key.Text()
		f.Keys = append(f.Keys, key)
		f.Values = append(f.Values, n.member(key, c.Value))
	}
	var seen hashtable.Strings
	for i, key := range f.Keys {
		var added bool
		if len(f.Keys) > 4*few { // Up to that many keys, searching a list is quicker.
			_, added = seen.Add([]byte(key))
		} else {
			added = !slices.Contains(f.Keys[:i], key)
		}
		if !added {
			f.Values[i].Fail("%q is given twice", key)
		}
	}
	return f
}

// pathStep spells a key in a path, quoted unless it is a plain word.
func pathStep(key string) string {
	for _, c := range []byte(key) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		isDigit := '0' <= c && c <= '9'
		if c != '_' && !isLetter && !isDigit {
			return fault.Quote(key)
		}
	}
	return key
}

// inZone returns the object with its members' times read in a zone.
func (f *Fields) inZone(z *zone.Zone) *Fields {
	zoned := *f.surroundings
	zoned.zone = z
	fields := &Fields{Node: f.Node, Keys: f.Keys}
	for _, member := range f.Values {
		inZone := *member
		inZone.surroundings = &zoned
		fields.Values = append(fields.Values, &inZone)
	}
	return fields
}

// Allow fails at the first key that is not one of those given.
func (f *Fields) Allow(keys ...string) *Fields {
	for i, key := range f.Keys {
		if !slices.Contains(keys, key) {
			f.keyNode(i).FailWithHint(fault.Choose(key, keys), "%q is not a key here", key)
		}
	}
	return f
}

// keyNode returns member i, placed at its key and not at its value.
func (f *Fields) keyNode(i int) *Node {
	member := *f.Values[i]
	cursor := f.Walk()
	for range i + 1 {
		cursor.Next()
	}
	if !member.pinned {
		member.offset = cursor.Key.Offset()
	}
	return &member
}

// Has reports whether a member is there, and is not null.
func (f *Fields) Has(key string) bool {
	at := slices.Index(f.Keys, key)
	return at >= 0 && f.Values[at].Exists()
}

// Get returns a member, which is absent if the object lacks it.
func (f *Fields) Get(key string) *Node {
	if at := slices.Index(f.Keys, key); at >= 0 {
		return f.Values[at]
	}
	return f.member(key, json.Value{})
}
