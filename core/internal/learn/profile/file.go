package profile

import (
	"cmp"
	"encoding/base64"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

// Version is the format of the statistics that this release writes, and the newest that it reads.
const Version = 1

// lastPlace bounds the place of a column in a state.
const lastPlace = 1 << 62

const versionKey = "skewless_statistics"

// Summaries describes every column, in the dataset's order.
func (p *Profile) Summaries() []*Summary {
	var summaries []*Summary
	for _, c := range p.Ordered() {
		summaries = append(summaries, c.Summarize(p.Rows))
	}
	return summaries
}

// Figures describes the dataset, for people and other programs.
func (p *Profile) Figures(summaries []*Summary) json.Value {
	columns := make([]json.Value, len(summaries))
	for i, s := range summaries {
		columns[i] = s.JSON()
	}
	return json.Members(versionKey, Version, "rows", p.Rows, "malformedRows", p.Malformed, "columns", columns)
}

// JSON returns a file of statistics: the figures, and the state that [Read] reads.
// A compact state holds [KeptValues] of a column.
func (p *Profile) JSON(summaries []*Summary, compact bool) json.Value {
	return p.JSONOf(summaries, p.states(compact))
}

// JSONOf is [Profile.JSON], given the [Column.State] of each column in order.
func (p *Profile) JSONOf(summaries []*Summary, states [][]byte) json.Value {
	return p.Figures(summaries).With("state", base64.StdEncoding.EncodeToString(p.appendStates(nil, states)))
}

// Parse is [Read] of a file's text.
func Parse(text string) (*Profile, error) {
	if text == "" {
		return nil, fault.New(fault.Usage, "no statistics were given").WithHint("Give saved statistics, or a pipeline that was fitted with them.")
	}
	file, err := json.Parse(text)
	if err != nil {
		return nil, err
	}
	return Read(file)
}

// Read reads a file of statistics, or those that a fitted pipeline carries.
func Read(file json.Value) (*Profile, error) {
	if file.Get("skewless").Exists() {
		file = file.Get("statistics")
		if !file.Exists() {
			return nil, fault.New(fault.Usage, "this pipeline carries no statistics").WithHint("Fit it with --statistics (the option statistics in code).")
		}
	}
	version, _ := file.Get(versionKey).Int()
	if version > Version {
		return nil, fault.New(fault.Data, "these statistics have format version %d, and the newest that this release reads is %d", version, Version).
			WithHint("Upgrade skewless.")
	}
	state, err := base64.StdEncoding.DecodeString(file.Get("state").Text())
	if version < 1 || err != nil {
		return nil, fault.New(fault.Data, `expected statistics, with the keys %q and "state", or a pipeline that carries them`, versionKey)
	}
	p := &Profile{}
	return p, p.MergeState(state)
}

// AppendState adds to dst all that has been gathered or, if compact, [KeptValues] of each column.
func (p *Profile) AppendState(dst []byte, compact bool) []byte {
	return p.appendStates(dst, p.states(compact))
}

func (p *Profile) states(compact bool) [][]byte {
	states := make([][]byte, len(p.Columns))
	for place, c := range p.Ordered() {
		states[place] = c.State(place, compact)
	}
	return states
}

func (p *Profile) appendStates(dst []byte, states [][]byte) []byte {
	for _, n := range [...]int64{p.Rows, p.Malformed, int64(len(p.Columns))} {
		dst = accumulators.AppendUint(dst, uint64(n))
	}
	for _, state := range states {
		dst = append(dst, state...)
	}
	return dst
}

// State returns the part of a profile's state for the column at that place. Columns may be asked at the same time.
func (c *Column) State(place int, compact bool) []byte {
	state := c.state(int64(place))
	if compact {
		small := new(Profile).column("")
		small.declare(c.declaration)
		small.text.Limit = c.text.Limit
		small.typed.Limit = c.typed.Limit
		_ = small.mergeState(state) // The state was just written here, so it cannot be refused.
		small.shrink()
		state = small.state(int64(place))
	}
	dst := accumulators.AppendBytes(nil, []byte(c.Name))
	dst = accumulators.AppendBytes(dst, []byte(c.declaration.String()))
	return accumulators.AppendBytes(dst, state)
}

// shrink keeps no more than [KeptValues].
func (c *Column) shrink() {
	c.text.Limit = KeptValues
	c.typed.Limit = KeptValues
	c.settle()
	if c.forgotten != nil {
		state := c.forgotten.appendState(nil)
		c.forgotten = c.newFacts()
		_ = c.forgotten.mergeState(state)
	}
}

// MergeState adds what another profile has gathered. After an error, p holds a part of it.
func (p *Profile) MergeState(state []byte) error {
	const most = 1 << 52
	r := &accumulators.Reader{Rest: state}
	rows := r.Count(most - p.Rows)
	malformed := r.Count(most - p.Malformed)
	var columns []*Column
	var states [][]byte
	for range r.Count(min(int64(len(state))/8, 1<<19)) {
		name := string(r.Bytes())
		declaration := string(r.Bytes())
		state := r.Bytes()
		input, err := json.Parse(declaration)
		if !r.Require(err == nil || declaration == "") {
			break
		}
		isNew := p.Find(name) == nil
		c := p.column(name)
		if isNew {
			c.place = lastPlace // It keeps this place until its state gives one.
		}
		if isNew && err == nil {
			p.declared = true
			p.binder = nil
			c.declare(input)
		}
		columns = append(columns, p.Find(name))
		states = append(states, state)
	}
	p.Rows += rows
	p.Malformed += malformed
	p.hasSavedState = true
	p.shareRoom()
	err := r.Close()
	for i := 0; i < len(columns) && err == nil; i++ {
		err = columns[i].mergeState(states[i])
	}
	return err
}

// Merge adds what another profile has gathered. It returns the work for each column, which may all be done at once.
func (p *Profile) Merge(other *Profile) []func() error {
	p.Rows += other.Rows
	p.Malformed += other.Malformed
	if p.MalformedLine == 0 {
		p.FirstMalformed = other.FirstMalformed
		p.MalformedLine = other.MalformedLine
	}
	var steps []func() error
	for _, from := range other.Columns {
		to := p.Find(from.Name)
		if to == nil {
			to = p.adopt(from, other.isDeferring)
		}
		switch {
		case to == nil:
		case other.isDeferring:
			steps = append(steps, func() error {
				to.consumeWaiting(from)
				return nil
			})
		default:
			to.examples.merge(&from.examples)
			steps = append(steps, func() error { return to.mergeState(from.state(from.place)) })
		}
	}
	p.declared = p.declared || other.declared
	p.hasSavedState = p.hasSavedState || other.hasSavedState
	p.shareRoom()
	return steps
}

// adopt adds an empty column like another profile's. It returns nil if that is a path, and there is no room for more.
// A column that comes in order goes last, and any other keeps its place.
func (p *Profile) adopt(from *Column, isInOrder bool) *Column {
	if from.traits&Inside != 0 {
		if p.paths >= MostPaths {
			return nil
		}
		p.paths++
	}
	p.binder = nil
	c := p.column(from.Name)
	c.declare(from.declaration)
	if !isInOrder {
		c.place = from.place
	}
	return c
}

func (c *Column) settle() {
	c.text.Settle()
	c.typed.Settle()
}

func (c *Column) state(place int64) (dst []byte) {
	c.settle()
	for _, n := range [...]int64{place, c.present, int64(c.traits)} {
		dst = accumulators.AppendUint(dst, uint64(n))
	}
	var forgotten []byte
	if c.forgotten != nil {
		forgotten = c.forgotten.appendState(nil)
	}
	for _, state := range [...][]byte{c.items.AppendState(nil), c.text.AppendState(nil), c.typed.AppendState(nil), forgotten} {
		dst = accumulators.AppendBytes(dst, state)
	}
	if c.zone != "" {
		dst = accumulators.AppendBytes(dst, []byte(c.zone))
	}
	return dst
}

func (c *Column) mergeState(state []byte) error {
	r := &accumulators.Reader{Rest: state}
	c.place = min(c.place, r.Count(lastPlace))
	c.present += r.Count(1<<53 - c.present)
	c.traits |= Traits(r.Uint())
	r.Require(c.items.MergeState(r.Bytes()) == nil && c.text.MergeState(r.Bytes()) == nil && c.typed.MergeState(r.Bytes()) == nil)
	if forgotten := r.Bytes(); len(forgotten) > 0 {
		r.Require(c.forgottenFacts().mergeState(forgotten) == nil)
	}
	if len(r.Rest) > 0 {
		c.zone = cmp.Or(c.zone, string(r.Bytes()))
	}
	return r.Close()
}

func (f *facts) appendState(dst []byte) []byte {
	dst = accumulators.AppendUint(dst, uint64(f.traits))
	for _, n := range f.counts {
		dst = accumulators.AppendUint(dst, uint64(n))
	}
	for _, n := range f.all() {
		dst = accumulators.AppendBytes(dst, n.AppendState(nil))
	}
	return accumulators.AppendBytes(dst, f.tokens.AppendState(nil))
}

func (f *facts) mergeState(state []byte) error {
	r := &accumulators.Reader{Rest: state}
	f.traits |= Traits(r.Uint())
	for i := range f.counts {
		f.counts[i] += r.Count(1 << 56)
	}
	for _, n := range f.all() {
		r.Require(n.MergeState(r.Bytes()) == nil)
	}
	r.Require(f.tokens.MergeState(r.Bytes()) == nil)
	return r.Close()
}
