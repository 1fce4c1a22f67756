package validate

import "github.com/skewless/skewless/internal/json"

// MarshalJSON writes the report as JavaScript and the command line show it.
func (r Report) MarshalJSON() ([]byte, error) { return []byte(r.JSON().String()), nil }

// UnmarshalJSON reads what [Report.MarshalJSON] wrote.
func (r *Report) UnmarshalJSON(text []byte) error {
	value, err := json.Parse(string(text))
	if err != nil {
		return err
	}
	*r = *ReportFrom(value)
	return nil
}
