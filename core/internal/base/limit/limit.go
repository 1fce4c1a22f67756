// Package limit holds the sizes past which skewless refuses work. Each is checked
// before the memory that it guards is allocated.
package limit

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// Limits are the adjustable limits.
type Limits = batch.Limits

// Default is set well above real use.
var Default = batch.DefaultLimits

// Parse reads an object of limits. Those that it leaves out keep their defaults.
func Parse(v json.Value) (Limits, error) {
	limits := Default
	for c := v.Walk(); c.Next(); {
		name := c.Key.Text()
		value, isWhole := c.Value.Int()
		if !isWhole {
			return limits, fault.New(fault.Usage, "the limit %s is %s, expected a whole number from 1", name, c.Value.Describe())
		}
		if err := limits.Set(name, int(value)); err != nil {
			return limits, err
		}
	}
	return limits, nil
}
