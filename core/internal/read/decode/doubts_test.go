package decode_test

import (
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/read/decode"
)

func TestEmptyRowsFollowOneRuleAtAnyWidth(t *testing.T) {
	for _, more := range []string{"", ",", ",,,,"} {
		text := strings.ReplaceAll(",\na,b\n1,2\n,\n3,4\n , \n", "\n", more+"\n")
		wantError(t, text, decode.Options{}, "line 4", "--empty-rows keep")
		wantRows(t, text, decode.Options{EmptyRows: "keep"}, "3:a=1 b=2; 4:; 5:a=3 b=4; 6:")
		wantRows(t, text, decode.Options{EmptyRows: "skip"}, "3:a=1 b=2; 5:a=3 b=4")
		wantRows(t, text, decode.Options{}.SkippingEmptyRows(), "3:a=1 b=2; 5:a=3 b=4")
	}
}

func TestAQuoteMaySwallowNoRowsUnasked(t *testing.T) {
	const text = "a\tb\n1\t\"big sale\n2\tx\n3\tscreen 27\"\n"
	wantError(t, text, decode.Options{}, "line 2", "up to 4", "--quoting off")
	wantRows(t, text, decode.Options{Quoting: "off"}, `2:a=1 b="big sale; 3:a=2 b=x; 4:a=3 b=screen 27"`)
	wantRows(t, text, decode.Options{Quoting: "on"}, "2:a=1 b=big sale\n2\tx\n3\tscreen 27")
	wantRows(t, "a,b\n\"x\",\"y\"\n", decode.Options{Quoting: "off"}, `2:a="x" b="y"`)
	wantError(t, "a, b\n1, \"x\n2, y\"\n", decode.Options{}, "--quoting off")
	wantError(t, "a\tb\n1\t\"x\n2\ty\n", decode.Options{}, "never closed", "--quoting off")
}

func TestAFirstRowThatIsLikeTheOthersIsNoHeader(t *testing.T) {
	for _, text := range []string{"red,small\nblue,large\nred,large\n", "red\nblue\nred\n", "2024-01-31,x\n2024-02-01,y\n"} {
		wantError(t, text, decode.Options{}, "no header", "--columns")
	}
	wantRows(t, "kind,size\nkind,1\nmean,2\n", decode.Options{}, "2:kind=kind size=1; 3:kind=mean size=2")
	wantRows(t, "a,b\nx,y\na,b\n", decode.Options{}, "2:a=x b=y; 3:the header again")
	wantRows(t, "a,b\nx,y\na,b\n", decode.Options{Verbatim: true}, "2:a=x b=y; 3:a=a b=b")
	wantRows(t, "a,b\nx,b\n", decode.Options{HeaderLine: 1}, "2:a=x b=b")
}

func TestARareSeparatorIsSuggested(t *testing.T) {
	for _, text := range []string{
		"a b\nx y\nu v\n", " 1.5   2\n10.5  30\n", "a b\n1,5 2,5\n3,5 4\n", "18 8 307\t\"ford t\"\n15 8 350\t\"buick\"\n",
		"   age  town\n0   36  York\n1   41  Bath\n",
	} {
		wantError(t, text, decode.Options{}, "--separator spaces")
	}
	wantError(t, "a:b\nx:1\ny:2\n", decode.Options{}, `--separator ":"`)
	wantRows(t, "a  b\n 1\t \"x y\" \n\n2 z\n", decode.Options{Separator: decode.Spaces}, "2:a=1 b=x y; 4:a=2 b=z")
	wantRows(t, "full name\nAda King\n", decode.Options{Separator: ','}, "2:full name=Ada King")
	wantRows(t, "name\nAda King\nBo Li\n", decode.Options{}, "2:name=Ada King; 3:name=Bo Li")
	wantRows(t, "sent at\n2024-01-31 09:30\n", decode.Options{}, "2:sent at=2024-01-31 09:30")
	wantRows(t, "id\tv\na\t1 2 3 4\nb\t1 2 3 4\n", decode.Options{}, "2:id=a v=1 2 3 4; 3:id=b v=1 2 3 4")
}

func TestRowsMayBeShortOrLongInTheWayOfTheirFile(t *testing.T) {
	for text, want := range map[string]string{
		"a,b,c\n1,2\n3,4,x\n5,6\n":       "2:a=1 b=2; 3:a=3 b=4 c=x; 4:a=5 b=6",
		"a,b,c\n1,2\n3,4\n5,6\nend\n":    "2:a=1 b=2; 3:a=3 b=4; 4:a=5 b=6; 5:1 cell",
		"a,b,c\n1,2,\n3,4,\n5,6\n7,\n":   "2:a=1 b=2; 3:a=3 b=4; 4:a=5 b=6; 5:2 cells",
		"a,b,c\n1,2,\n3,4,\n5,6":         "2:a=1 b=2; 3:a=3 b=4; 4:2 cells",
		"a,b,\n1,2\n":                    "2:a=1 b=2",
		"a,b\n1,2,\n3,4,\n5,6,7,8\n9,0,": "2:a=1 b=2; 3:a=3 b=4; 4:4 cells; 5:a=9 b=0",
		"a,b\n1,2\nx,y,\n3,4\n":          "2:a=1 b=2; 3:3 cells; 4:a=3 b=4",
	} {
		wantRows(t, text, decode.Options{}, want)
	}
}

func TestGivenNamesReplaceTheHeaderOnAGivenLine(t *testing.T) {
	wantRows(t, "Length;Mass\nmm;g\n1;2\n", decode.Options{Columns: []string{"a", "b"}, HeaderLine: 2}, "3:a=1 b=2")
	wantRows(t, "\"a\"\n\"1\",5\n", decode.Options{Columns: []string{"", "a"}, HeaderLine: 1, Separator: ','}, "2:a=5")
	wantRows(t, "a,b\nr,5,6\ns,7,8\n", decode.Options{Columns: []string{"", "a", "b"}, HeaderLine: 1}, "2:a=5 b=6; 3:a=7 b=8")
}

func TestAHeaderIsKnownWithAnyMarkOrLineEnd(t *testing.T) {
	if !decode.IsHeader("a,b", "\ufeffa,b\r") || !decode.IsHeader("\ufeffa,b\r\n", "a,b") || decode.IsHeader("a,b,", "a,b") {
		t.Error("a header was mistaken")
	}
}
