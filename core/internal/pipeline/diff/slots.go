package diff

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// SlotChanges lists the outputs that a model trained on the old pipeline would misread: those that are gone,
// have another type or other slots, or hold ids that now stand for something else.
func SlotChanges(before, after *graph.Pipeline) (changes []Change) {
	for _, old := range before.File.Outputs {
		what := slotChange(before, after, old.Name)
		if what != "" {
			changes = append(changes, Change{"slots", old.Name, fault.Sprintf("the output %q %s", old.Name, what)})
		}
	}
	return changes
}

func slotChange(before, after *graph.Pipeline, name string) string {
	out := outputNamed(after, name)
	if out == nil {
		return "is gone"
	}
	old := before.Node(outputNamed(before, name).From.Text())
	now := after.Node(out.From.Text())
	if old.Unfitted != nil {
		return "" // Nothing can have been trained on it.
	}
	if now.Unfitted != nil {
		return "is no longer fitted"
	}
	oldSlots := before.Slots(name)
	slots := after.Slots(name)
	if oldSlots != nil && slots != nil && !slices.Equal(oldSlots, slots) {
		return "has " + listChange(quoted(oldSlots), quoted(slots), "slot")
	}
	if old.Type.String() != now.Type.String() {
		return fault.Sprintf("was %s, and is %s", old.Type, now.Type)
	}
	oldIDs := appendIDs(nil, old, &hashtable.Ints{})
	ids := appendIDs(nil, now, &hashtable.Ints{})
	for i := range min(len(oldIDs), len(ids)) {
		if what := idChange(oldIDs[i], ids[i]); what != "" {
			return fault.Sprintf("holds the ids of %q, %s", ids[i].Name, what)
		}
	}
	return ""
}

// arithmeticOps turn an id into a number that still depends on which value has that id.
var arithmeticOps = []string{"cast", "expr", "impute", "clip", "rescale", "standardize"}

// appendIDs lists the features whose ids an output holds: as they are, as one-hot slots or as numbers.
func appendIDs(ids []*graph.Node, n *graph.Node, visited *hashtable.Ints) []*graph.Node {
	if n.Type.ID {
		return append(ids, n)
	}
	isArithmetic := n.Builder != nil && slices.Contains(arithmeticOps, n.Builder.Def.Name)
	holdsParts := n.Type.Width > 0 && (n.Op.Joins || n.Op.Categorical)
	if !isArithmetic && !holdsParts {
		return ids
	}
	if _, isNew := visited.Add(int64(n.Order)); !isNew {
		return ids
	}
	for _, parent := range n.Parents {
		ids = appendIDs(ids, parent, visited)
	}
	return ids
}

// idChange says how two features differ in what their ids stand for.
func idChange(old, now *graph.Node) string {
	const mostCompared = 1 << 24
	if sameOp(old, now) {
		// Such an op may make its ids from other ids, as a cross does.
		for i := range min(len(old.Parents), len(now.Parents)) {
			if !old.Parents[i].Type.ID || !now.Parents[i].Type.ID {
				continue
			}
			if what := idChange(old.Parents[i], now.Parents[i]); what != "" {
				return fault.Sprintf("made from those of %q, %s", now.Parents[i].Name, what)
			}
		}
		return ""
	}
	if old.Op.Label == nil || now.Op.Label == nil || max(old.Type.Buckets, now.Type.Buckets) > mostCompared {
		return "which are made in another way"
	}
	oldLabels := labelsOf(old)
	labels := labelsOf(now)
	if slices.Equal(oldLabels, labels) {
		return ""
	}
	return "which has " + listChange(quoted(oldLabels), quoted(labels), "id")
}

func labelsOf(n *graph.Node) []string {
	labels := make([]string, n.Type.Buckets)
	for id := range labels {
		labels[id] = n.Op.Label(int64(id))
	}
	return labels
}

func quoted(names []string) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = json.Of(name).String()
	}
	return texts
}

// listChange counts the items that came, went and moved, and shows the first few of each.
func listChange(before, after []string, noun string) string {
	oldSet := setOf(before)
	set := setOf(after)
	var added, removed, moved []string
	for _, item := range before {
		if set.Find(raw.ViewBytes(item)) < 0 {
			removed = append(removed, item)
		}
	}
	for i, item := range after {
		switch {
		case oldSet.Find(raw.ViewBytes(item)) < 0:
			added = append(added, item)
		case i >= len(before) || before[i] != item:
			moved = append(moved, item)
		}
	}
	if len(after) != 1 {
		noun += "s"
	}
	text := fault.Sprintf("%d %s, as before", len(after), noun)
	if len(before) != len(after) {
		text = fault.Sprintf("%d %s in place of %d", len(after), noun, len(before))
	}
	return text + sample("new", added) + sample("gone", removed) + sample("moved", moved)
}

func setOf(items []string) (set hashtable.Strings) {
	for _, item := range items {
		set.Add(raw.ViewBytes(item))
	}
	return set
}

func sample(what string, items []string) string {
	const shown, longest = 3, 60
	if len(items) == 0 {
		return ""
	}
	text := strings.Join(items[:min(len(items), shown)], ", ")
	if len(text) > shown*longest {
		return fault.Sprintf(", %d %s", len(items), what)
	}
	if len(items) > shown {
		text += ", …"
	}
	return fault.Sprintf(", %d %s (%s)", len(items), what, text)
}
