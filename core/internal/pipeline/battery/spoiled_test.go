package battery

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
)

// token matches a key or a plain value of JSON.
var token = regexp.MustCompile(`"[^"]*"|[-+.\w]+`)

// spoil puts another token, or a value of another kind, in the place of one.
func spoil(random *rand.Rand, text string) string {
	places := token.FindAllStringIndex(text, -1)
	place := places[random.IntN(len(places))]
	other := places[random.IntN(len(places))]
	choices := []string{text[other[0]:other[1]], `null`, `-1`, `0`, `2.5`, `1e39`, `""`, `"é"`, `[]`, `[[1], "a"]`, `{}`, `true`, `?`}
	return text[:place[0]] + choices[random.IntN(len(choices))] + text[place[1]:]
}

// outcome words all that an engine says of a pipeline and of some rows.
func outcome(e example, text, rows string, options ...host.Option) string {
	p, err := host.Load(e.Context(), []byte(text), append(options, host.WithLimits(host.Limits{OutputBytes: 1 << 20}))...)
	if err != nil {
		return err.Error()
	}
	defer p.Close(e.Context())
	description, err := p.Describe(e.Context())
	if err != nil {
		return err.Error()
	}
	report, err := p.ValidateBatch(e.Context(), host.JSON([]byte(rows)))
	if err != nil {
		return description.Fingerprint + err.Error()
	}
	return fmt.Sprint(description.Fingerprint, report.JSON(), report.Valid)
}

// The module is rewritten after it is linked, and refusals are its least used code.
func TestTheModuleRefusesInTheWordsOfTheNativeEngine(t *testing.T) {
	const spoilsPerExample = 20
	random := rand.New(rand.NewPCG(1, 2))
	eachExample(t, func(e example) {
		rows := strings.Join(e.rows[:20], "\n")
		for range spoilsPerExample {
			for _, given := range [][2]string{{spoil(random, e.text), rows}, {e.text, spoil(random, rows)}} {
				native := outcome(e, given[0], given[1], host.Native())
				if module := outcome(e, given[0], given[1]); module != native {
					e.Fatalf("%s\n%s\nnative: %s\nmodule: %s", given[0], given[1], native, module)
				}
			}
		}
	})
}
