package train

import (
	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host/dataset"
)

// Tally joins the reports of consecutive blocks. An example's row counts from the start of its own file.
type Tally struct {
	core.Report
	file      string
	fileStart int // the rows before that file
}

// Add takes the report of the next block.
func (t *Tally) Add(b *dataset.Block, report *core.Report) {
	if b.File != t.file || b.Record != nil && b.FirstRow == 0 {
		t.file = b.File
		t.fileStart = t.Rows
	}
	for _, v := range report.Violations {
		for i := range v.Examples {
			v.Examples[i].File = b.File
			v.Examples[i].Row -= t.fileStart // Append adds all the rows so far
		}
	}
	t.Append(report)
}
