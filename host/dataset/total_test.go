package dataset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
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
		if _, err := readBytes(Options{Decode: core.TextOptions{Verbatim: true}}, []byte(rows+last)); err != nil {
			t.Errorf("%.30q, verbatim: %v", last, err)
		}
	}
}

// discarder is a consumer that reads no column.
type discarder struct{}

func (discarder) Select([]string, bool) ([]string, error) { return nil, nil }
func (discarder) Wants(string) bool                       { return false }
func (discarder) ChunkRows() int                          { return batch.ChunkRows }
func (discarder) Consume(*batch.Chunk) error              { return nil }

func TestDoubtfulRowsAreJudgedAlikeWhereverBlocksEnd(t *testing.T) {
	rows := strings.Repeat("1,2,3\n", 7000)
	for _, text := range []string{
		"a,b,c\n1,2,3\n,,\n\n , ,\n4,5,6\n",
		"a,b,c\n1,2,3\n,,\n,,\n",
		"a,b,c\n,,\n1,2,3\n",
		"a,b,c\n1,2,3\na,b,c\r\n4,5,6\n",
		"a,b,c\n1,\"x,3\n4,5,6\n7,y\",9\n",
		"a,b,c,d\n" + rows + "1,2,3,\n1,2\n",
		"a,b,c\n" + rows + "1,2\n1,2\n1,2,3,\n",
		"a,b,c\n" + strings.ReplaceAll(rows, "\n", ",\n") + "1,2,3,4\n",
	} {
		for blockRows := 1; blockRows <= 3; blockRows++ {
			checkBlocks(t, text, false, 4096, blockRows+len(text)/10)
		}
	}
	_, err := readBytes(Options{BlockRows: 1}, []byte("a,b\n1,2\n\n,\n,\n3,4\n"))
	wantError(t, err, ":4: this row has nothing but separators")
}

func TestQuotesDoNotJoinLinesWhenQuotingIsOff(t *testing.T) {
	options := Options{BlockRows: 1, Decode: core.TextOptions{Quoting: "off"}}
	got, err := readBytes(options, []byte("a\tb\n1\t\"big\n2\tx\n3\t27\"\n"))
	if err != nil || len(got.rows) != 3 || got.blocks != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}
