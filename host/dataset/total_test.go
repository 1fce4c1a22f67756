package dataset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/inside/read/decode"
)

func TestALastRowOfTotalsIsRefused(t *testing.T) {
	rows := "shop,region,amount\n" + strings.Repeat("a,East,1.5\n", 1000)
	for last, refused := range map[string]bool{
		"Total,,1500\n":                            true,
		",\"Grand Total:\",\"1,500\"\n,,\n":        true,
		"Total,,1500" + strings.Repeat("\n", 9000): true,
		"Total,East,2\n":                           false,
		"Total,,2\nb,East,1\n":                     false,
		"Total,,2\nTotal,,3\n":                     false,
		"Sum,7,\r\n":                               true,
		"Totality,,2\n":                            false,
	} {
		_, err := readBytes(Options{}, []byte(rows+last))
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), ":1002: the last row looks like a total") {
			t.Errorf("%.30q: %v", last, err)
		}
		whole := (&Block{File: "standard input", Data: []byte(rows + last)}).Feed(discarder{})
		if fmt.Sprint(whole) != fmt.Sprint(err) {
			t.Errorf("%.30q: %v in blocks, but %v as a whole", last, err, whole)
		}
		if _, err := readBytes(Options{Decode: decode.Options{Verbatim: true}}, []byte(rows+last)); err != nil {
			t.Errorf("%.30q, verbatim: %v", last, err)
		}
	}
}
