package core

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

// Comparison compares two pipelines, and their outputs for the batches that it is given. It serves one goroutine at a time.
type Comparison struct {
	before, after *Pipeline
	old           *recordedBatch // What the old pipeline made of the batch that the new one is to take.

	rows, newlyInvalid, newlyValid, bothInvalid int64
	outputs                                     []*movement
}

// movement gathers a [Movement]. Its sum is exact, and so does not depend on how the rows are split into batches.
type movement struct {
	name              string
	rows, changedRows int64
	distances         accumulators.Numbers
	largestSlot       int64
}

// NewComparison starts to compare an old pipeline with a new one.
func NewComparison(before, after *Pipeline) *Comparison {
	return &Comparison{before: before, after: after}
}

// Columns returns the columns that either pipeline's inputs read.
func (c *Comparison) Columns() []string { return slices.Concat(c.before.Columns(), c.after.Columns()) }

// Take compares the outputs for one batch. It calls feed twice, which must give the same rows each time.
func (c *Comparison) Take(feed func(batch.Consumer) error) error {
	for _, isNew := range []bool{false, true} {
		j, err := c.newJob(isNew)
		if err != nil {
			return err
		}
		if err := j.Begin(0); err != nil {
			return err
		}
		if err := feed(j); err != nil {
			return err
		}
		if _, err := j.End(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Comparison) newJob(isNew bool) (*recordingJob, error) {
	if isNew {
		return newRecordingJob(c.after, c.compare)
	}
	return newRecordingJob(c.before, func(old *recordedBatch) error {
		c.old = old
		return nil
	})
}

func (c *Comparison) compare(now *recordedBatch) error {
	old := c.old
	c.old = nil
	if old == nil || old.rows != now.rows {
		return fault.New(fault.Usage, "the two pipelines were not given the same rows")
	}
	// Each row that both kept has a place among the old rows and among the new.
	var places [][2]int
	for i, j := 0, 0; i < len(old.kept) && j < len(now.kept); {
		switch {
		case old.kept[i] < now.kept[j]:
			i++
		case old.kept[i] > now.kept[j]:
			j++
		default:
			places = append(places, [2]int{i, j})
			i++
			j++
		}
	}
	c.rows += int64(now.rows)
	c.newlyInvalid += int64(len(old.kept) - len(places))
	c.newlyValid += int64(len(now.kept) - len(places))
	c.bothInvalid += int64(now.rows - len(old.kept) - len(now.kept) + len(places))

	for _, output := range now.outputs {
		oldOutput := old.named(output.name)
		if oldOutput == nil {
			continue
		}
		m := c.movementOf(output.name)
		for _, place := range places {
			m.add(oldOutput.row(place[0]), output.row(place[1]))
		}
	}
	return nil
}

func (c *Comparison) movementOf(name string) *movement {
	at := slices.IndexFunc(c.outputs, func(m *movement) bool { return m.name == name })
	if at < 0 {
		at = len(c.outputs)
		c.outputs = append(c.outputs, &movement{name: name})
	}
	return c.outputs[at]
}

// add compares one row. A slot that only one side lists is 0 in the other.
func (m *movement) add(old, now []recordedCell) {
	changed := false
	for len(old) > 0 || len(now) > 0 {
		var a, b recordedCell
		takesOld := len(now) == 0 || len(old) > 0 && old[0].slot <= now[0].slot
		takesNew := len(old) == 0 || len(now) > 0 && now[0].slot <= old[0].slot
		if takesOld {
			a = old[0]
			old = old[1:]
		}
		if takesNew {
			b = now[0]
			now = now[1:]
		}
		if takesOld && takesNew && a.identity == b.identity {
			continue
		}
		changed = true
		distance := math.Abs(a.number - b.number)
		if distance > m.distances.Max() && !math.IsInf(distance, 0) {
			m.largestSlot = max(a.slot, b.slot)
		}
		m.distances.AddFloat(distance, 1)
	}
	m.rows++
	if changed {
		m.changedRows++
	}
}

// Difference returns what has been found so far.
func (c *Comparison) Difference() *Difference {
	d := changesOf(c.before, c.after)
	d.Rows = c.rows
	d.NewlyInvalid = c.newlyInvalid
	d.NewlyValid = c.newlyValid
	d.BothInvalid = c.bothInvalid
	for _, m := range c.outputs {
		moved := Movement{Name: m.name, Rows: m.rows, ChangedRows: m.changedRows, Mean: m.distances.Mean(), Largest: m.distances.Max()}
		if slots := c.after.Slots(m.name); moved.Largest > 0 && m.largestSlot < int64(len(slots)) {
			moved.LargestSlot = slots[m.largestSlot]
		}
		d.Outputs = append(d.Outputs, moved)
	}
	return &d
}
