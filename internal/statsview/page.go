package statsview

import (
	_ "embed" // for the page's template
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/skewless/skewless/host"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Parse(pageText))

// card is the part of the page on one column.
type card struct {
	Name, Tag string
	Drifted   bool
	Figures   [][2]string
	Charts    []chart
}

// chart is a table with a bar for each count.
type chart struct {
	Title string
	Rows  []chartRow
}

type chartRow struct {
	Label string
	Bars  []bar
}

type bar struct {
	Width        float64 // in percent
	Count, Share string
}

// WritePage writes one HTML page, with no script and no other file. The drift may be nil.
func WritePage(w io.Writer, title string, s *host.Summary, d *host.Drift) error {
	var cards []card
	at := map[string]int{}
	for i, c := range s.Columns {
		cards = append(cards, columnCard(c, s.Rows))
		at[c.Name] = i
	}
	verdict := ""
	if d != nil {
		verdict = conclusion(d)
		for _, c := range d.Columns {
			if _, ok := at[c.Name]; !ok {
				cards, at[c.Name] = append(cards, card{Name: plain(c.Name), Tag: "absent"}), len(cards)
			}
			cards[at[c.Name]].showDrift(c)
		}
		drifted := slices.DeleteFunc(slices.Clone(cards), func(c card) bool { return !c.Drifted })
		cards = append(drifted, slices.DeleteFunc(cards, func(c card) bool { return c.Drifted })...)
	}
	return page.Execute(w, map[string]any{"Title": title, "Headline": headline(s), "Verdict": verdict, "Cards": cards})
}

func columnCard(c host.ColumnSummary, rows int64) card {
	out := card{Name: plain(c.Name), Tag: typeName(c)}
	figure := func(name, text string) { out.Figures = append(out.Figures, [2]string{name, text}) }
	figure("values", count(c.Count))
	figure("missing", percent(c.Missing, rows))
	figure("distinct", distinct(c))
	if len(c.MissingTokens) > 0 {
		figure("read as missing", fmt.Sprintf("%q", c.MissingTokens))
	}
	if c.Lengths != nil {
		figure("characters", number(c.Lengths.Min)+" to "+number(c.Lengths.Max))
	}
	if c.Items != nil {
		figure("items a row", number(c.Items.Min)+" to "+number(c.Items.Max))
	}
	var labels []string
	var counts []int64
	if n := c.Numbers; n != nil {
		figure("mean", value(c, n.Mean))
		figure("std", deviation(c))
		figure("min", value(c, n.Min))
		for _, name := range []string{"p25", "p50", "p75"} {
			figure(strings.TrimPrefix(name, "p")+"%", value(c, n.Quantiles[name]))
		}
		figure("max", value(c, n.Max))
		if n.Infinite > 0 {
			figure("infinite", count(n.Infinite))
		}
		for _, edge := range n.Histogram.Edges[:len(n.Histogram.Counts)] {
			if c.Type == "time" {
				labels = append(labels, "from "+value(c, edge))
			} else {
				labels = append(labels, fmt.Sprintf("from %.15g", edge))
			}
		}
		counts = n.Histogram.Counts
	} else {
		for _, f := range c.Frequent {
			labels = append(labels, plain(f.Value))
			counts = append(counts, f.Count)
		}
		if rest := c.Count - total(counts); rest > 0 {
			labels = append(labels, "(other)")
			counts = append(counts, rest)
		}
	}
	out.Charts = []chart{newChart("", labels, counts)}
	return out
}

func (out *card) showDrift(c host.ColumnDrift) {
	out.Drifted = c.Drifted
	out.Charts = nil
	for _, check := range c.Checks {
		if !check.Drifted && check.Aspect != c.Aspect {
			continue
		}
		var labels []string
		for _, bin := range check.Bins {
			labels = append(labels, binLabel(bin))
		}
		baseline, current := sides(check.Bins)
		title := fmt.Sprintf("%s: distance %.3f, threshold %.3f (%s)", check.Aspect, check.Distance, check.Threshold, check.Measure)
		out.Charts = append(out.Charts, newChart(title, labels, baseline, current))
	}
}

// newChart draws the shares of every series on one scale.
func newChart(title string, labels []string, series ...[]int64) chart {
	highest := 1e-9
	for _, counts := range series {
		highest = max(highest, float64(slices.Max(append([]int64{0}, counts...)))/float64(max(total(counts), 1)))
	}
	c := chart{Title: title}
	for i, label := range labels {
		row := chartRow{Label: label}
		for _, counts := range series {
			sum := max(total(counts), 1)
			row.Bars = append(row.Bars, bar{100 * float64(counts[i]) / float64(sum) / highest, count(counts[i]), percent(counts[i], sum)})
		}
		c.Rows = append(c.Rows, row)
	}
	return c
}
