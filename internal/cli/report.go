package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
)

// violationsText words each violation with its examples, errors first.
func violationsText(report *core.Report) string {
	var text strings.Builder
	for _, severity := range []string{"error", "warning"} {
		for _, v := range report.Violations {
			if v.Warning != (severity == "warning") {
				continue
			}
			fmt.Fprintf(&text, "%s: %s\n", severity, oneLine.Replace(v.Err().Error()))
			if v.Rule == core.RuleColumn {
				continue
			}
			for _, e := range v.Examples[1:] {
				place := fault.Place(e.File, e.Line, 0)
				if e.Line == 0 {
					place += fmt.Sprintf("row %d: ", e.Row)
				}
				fmt.Fprintf(&text, "  %s\n", oneLine.Replace(place+e.Found))
			}
		}
	}
	return text.String()
}

// verdict sums a report up in a line.
func verdict(report *core.Report) string {
	warnings := 0
	for _, v := range report.Violations {
		if v.Warning {
			warnings++
		}
	}
	line := counted(report.Rows, "row") + ", all valid"
	if !report.OK() {
		line = fmt.Sprintf("%s, %d invalid; %s", counted(report.Rows, "row"), report.InvalidRows, counted(len(report.Violations)-warnings, "error"))
	}
	if warnings > 0 {
		line += "; " + counted(warnings, "warning")
	}
	return line
}

// refusal ends the report of a command that invalid rows have stopped.
func refusal(report *core.Report, skipping bool) string {
	lacksColumn := slices.ContainsFunc(report.Violations, func(v core.Violation) bool { return v.Rule == core.RuleColumn })
	if skipping || lacksColumn || report.InvalidRows == report.Rows {
		return "skewless: " + verdict(report) + "."
	}
	return "skewless: " + verdict(report) + ". To leave such rows out, add --on-invalid skip."
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
