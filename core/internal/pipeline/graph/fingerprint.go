package graph

import (
	"slices"
	"strconv"

	farm "github.com/dgryski/go-farm"

	"github.com/skewless/skewless/internal/json"
)

// ownMeaning hashes what a node does, apart from its name and those of its operands.
func (n *Node) ownMeaning() uint64 {
	n.meanings.Do(func() {
		if n.Input != nil {
			n.meaning = farm.Fingerprint64(n.Input.AppendMeaning(nil, true))
		} else {
			n.meaning = farm.Fingerprint64(n.Builder.AppendMeaning(nil))
		}
	})
	return n.meaning
}

// Fingerprint returns 16 hex digits that cover what the pipeline means: its inputs, features, rules and
// outputs. Layout, the order of keys, the spelling of numbers, descriptions and stored statistics
// make no difference. It detects mistakes; it is not a signature.
func (p *Pipeline) Fingerprint() string { return p.fingerprint(true) }

// ComputationFingerprint is like [Pipeline.Fingerprint], but leaves out warnings too. Pipelines
// that share it accept the same rows, and give the same outputs for them.
func (p *Pipeline) ComputationFingerprint() string { return p.fingerprint(false) }

func (p *Pipeline) fingerprint(withWarnings bool) string {
	var lines []string
	for _, n := range p.Nodes {
		if n.IsWarning && !withWarnings {
			continue
		}
		meaning := n.ownMeaning()
		if n.Input != nil && !withWarnings {
			meaning = farm.Fingerprint64(n.Input.AppendMeaning(nil, false))
		}
		line := strconv.AppendUint(json.AppendString(nil, n.Name), meaning, 16)
		for _, parent := range n.Parents {
			line = json.AppendString(line, parent.Name)
		}
		if n.IsRule {
			line = strconv.AppendBool(line, n.IsWarning)
		}
		lines = append(lines, string(line))
	}
	for _, out := range p.File.Outputs {
		line := json.List(out.Name, out.From.Text(), out.Layout, out.AllowMissing).String()
		if out.AllowInfinite {
			line += " allow_infinite"
		}
		lines = append(lines, line)
	}
	if rules := p.File.Root.Zones().AppendMeaning(nil); len(rules) > 0 {
		lines = append(lines, string(rules))
	}
	slices.Sort(lines)
	hex := "000000000000000" + strconv.FormatUint(farm.Fingerprint64([]byte(json.Of(lines).String())), 16)
	return hex[len(hex)-16:]
}
