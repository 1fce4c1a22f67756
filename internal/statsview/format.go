// Package statsview shows statistics and drift to people, in a terminal or as a web page.
package statsview

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host"
)

var english = message.NewPrinter(language.English)

func count(n int64) string { return english.Sprintf("%d", n) }

// number keeps four digits, and every digit before the point.
func number(x float64) string {
	if size := math.Abs(x); size >= 1000 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

func percent(part, whole int64) string {
	switch share := 100 * float64(part) / float64(max(whole, 1)); {
	case part == 0:
		return "0"
	case share < 0.1:
		return "<0.1%"
	default:
		return fmt.Sprintf("%.1f%%", share)
	}
}

// value writes one of a column's numbers, which may be a time.
func value(c host.ColumnSummary, x float64) string {
	if c.Type != "time" {
		return number(x)
	}
	at := time.UnixMicro(int64(x)).UTC()
	if c.Numbers.Max-c.Numbers.Min >= 3*86400e6 || at.Equal(at.Truncate(24*time.Hour)) {
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime)
}

func deviation(c host.ColumnSummary) string {
	if c.Type == "time" {
		return number(c.Numbers.Std/86400e6) + " d"
	}
	return number(c.Numbers.Std)
}

func typeName(c host.ColumnSummary) string {
	if c.Items != nil {
		return c.Type + "[]"
	}
	return c.Type
}

func distinct(c host.ColumnSummary) string {
	if c.Exact {
		return count(c.Distinct)
	}
	return "~" + count(c.Distinct)
}

// plain makes users' text safe to show, and quotes it only if that changed it or hides its ends.
func plain(text string) string {
	if quoted := fault.Quote(text); quoted != `"`+text+`"` || text == "" || text[0] == ' ' || text[len(text)-1] == ' ' {
		return quoted
	}
	return text
}

// mainCheck returns the check whose figures a column carries.
func mainCheck(c host.ColumnDrift) host.DriftCheck {
	for _, check := range c.Checks {
		if check.Aspect == c.Aspect {
			return check
		}
	}
	return host.DriftCheck{}
}

func sides(bins []host.DriftBin) (baseline, current []int64) {
	for _, bin := range bins {
		baseline = append(baseline, bin.Baseline)
		current = append(current, bin.Current)
	}
	return baseline, current
}

func total(counts []int64) (sum int64) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

func binLabel(bin host.DriftBin) string {
	_, err := strconv.ParseFloat(bin.Label, 64)
	if bin.High == nil {
		return plain(bin.Label)
	} else if err != nil {
		return "from " + bin.Label
	}
	return fmt.Sprintf("[%s, %s)", bin.Label, fault.AppendFloat(nil, *bin.High, 64))
}

func headline(s *host.Summary) string {
	text := fmt.Sprintf("%s rows, %d columns", count(s.Rows), len(s.Columns))
	if s.MalformedRows > 0 {
		text += fmt.Sprintf("; %s malformed rows were left out", count(s.MalformedRows))
	}
	return text
}

func conclusion(d *host.Drift) string {
	text := fmt.Sprintf("No drift in %d columns", len(d.Columns))
	if !d.OK {
		text = fault.Sprintf("Drift in %d of %d columns: %q", len(d.Drifted), len(d.Columns), d.Drifted)
	}
	text += fmt.Sprintf(" (%s rows against %s in the baseline).", count(d.CurrentRows), count(d.BaselineRows))
	undecided := 0
	for _, column := range d.Columns {
		if column.Undecided {
			undecided++
		}
	}
	if undecided > 0 {
		text += fmt.Sprintf(" %d of %d had too few values to tell a drift from chance.", undecided, len(d.Columns))
	}
	if len(d.Added) > 0 {
		text += fault.Sprintf(" Not in the baseline: %q.", d.Added)
	}
	return text
}
