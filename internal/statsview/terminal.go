package statsview

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/skewless/skewless/host"
)

// WriteSummary writes a table of the columns of numbers and times, and one of the rest.
func WriteSummary(w io.Writer, s *host.Summary) error {
	ordered := [][]string{{"COLUMN", "TYPE", "MISSING", "DISTINCT", "MIN", "MEDIAN", "MAX", "MEAN", "STD", "HISTOGRAM"}}
	others := [][]string{{"COLUMN", "TYPE", "MISSING", "DISTINCT", "MOST FREQUENT"}}
	for _, c := range s.Columns {
		row := []string{plain(c.Name), typeName(c), percent(c.Missing, s.Rows), distinct(c)}
		if n := c.Numbers; n != nil {
			ordered = append(ordered, append(row,
				value(c, n.Min), value(c, n.Quantiles["p50"]), value(c, n.Max), value(c, n.Mean), deviation(c), sparkline(n.Histogram.Counts)))
			continue
		}
		var frequent []string
		for _, f := range c.Frequent[:min(len(c.Frequent), 3)] {
			frequent = append(frequent, plain(shorten(f.Value))+" "+percent(f.Count, c.Count))
		}
		others = append(others, append(row, strings.Join(frequent, ", ")))
	}
	_, err := io.WriteString(w, headline(s)+"\n"+table(ordered)+table(others))
	return err
}

// WriteDrift writes a line for each column, the bins of those that drifted, and the verdict.
func WriteDrift(w io.Writer, d *host.Drift) error {
	rows := [][]string{{"COLUMN", "DRIFT", "ASPECT", "DISTANCE", "THRESHOLD", "BASELINE", "CURRENT"}}
	var details strings.Builder
	for _, c := range d.Columns {
		check := mainCheck(c)
		baseline, current := sides(check.Bins)
		verdict := "no"
		shown := min(len(baseline), 22)
		if c.Drifted {
			verdict = "YES"
			bins := [][]string{{plain(c.Name) + ": " + c.Aspect + ", " + c.Measure, "BASELINE", "", "CURRENT", ""}}
			for _, bin := range check.Bins {
				if bin.Baseline+bin.Current > 0 {
					bins = append(bins, []string{"  " + binLabel(bin),
						count(bin.Baseline), percent(bin.Baseline, total(baseline)), count(bin.Current), percent(bin.Current, total(current))})
				}
			}
			details.WriteString(table(bins))
		}
		rows = append(rows, []string{plain(c.Name), verdict, c.Aspect,
			fmt.Sprintf("%.3f", c.Distance), fmt.Sprintf("%.3f", c.Threshold), sparkline(baseline[:shown]), sparkline(current[:shown])})
	}
	_, err := io.WriteString(w, strings.TrimPrefix(table(rows)+details.String()+"\n", "\n")+conclusion(d)+"\n")
	return err
}

// table lines up a header and its rows after an empty line. Without rows it is empty.
func table(rows [][]string) string {
	if len(rows) < 2 {
		return ""
	}
	var aligned bytes.Buffer
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = io.WriteString(w, strings.Join(row, "\t")+"\n") // a buffer cannot fail
	}
	_ = w.Flush()
	var out strings.Builder
	for line := range strings.Lines(aligned.String()) {
		out.WriteString("\n" + strings.TrimRight(line, " \n"))
	}
	return out.String() + "\n"
}

// sparkline draws a bar for each count, and a dot where there is nothing.
func sparkline(counts []int64) string {
	bars := []rune("·▁▂▃▄▅▆▇█")
	highest := slices.Max(append([]int64{1}, counts...))
	line := make([]rune, len(counts))
	for i, n := range counts {
		line[i] = bars[(8*n+highest-1)/highest]
	}
	return string(line)
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > 24 {
		return string(runes[:23]) + "…"
	}
	return text
}
