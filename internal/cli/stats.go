package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
	"github.com/skewless/skewless/internal/statsview"
)

func init() { commands = append(commands, statsCommand) }

// statsRun is one run of the stats command.
type statsRun struct {
	data           *dataFlags
	against        []string
	output         string
	threshold      float64
	asJSON, asHTML bool
}

func statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats DATA...",
		Short: "Describe each column, or find drift from other data",
		Long: `Stats describes each column: its type, gaps, distinct values, moments, quantiles and histogram.
With --against it compares the data with a baseline, and exits with status 1 if a column has drifted.

The data and the baseline may also be what "stats --json" wrote, or a pipeline that was fitted
with --statistics. Several such files are merged.` + dataHelp,
		Example: `  skewless stats train.csv
  skewless stats train.csv -o report.html
  skewless stats today.csv --against train.csv`,
		Args: needs("data"),
	}
	run := &statsRun{data: addDataFlags(cmd)}
	flags := cmd.Flags()
	flags.StringArrayVar(&run.against, "against", nil, "compare with this baseline `DATA`; may be repeated")
	flags.Float64Var(&run.threshold, "threshold", 0.1, "the least `DISTANCE`, above 0 and up to 1, that counts as drift")
	flags.BoolVar(&run.asJSON, "json", false, "write JSON; the default if the output's name ends in .json")
	flags.BoolVar(&run.asHTML, "html", false, "write one web page; the default if the output's name ends in .html")
	flags.StringVarP(&run.output, "output", "o", "", "write to this `FILE`")
	cmd.MarkFlagsMutuallyExclusive("json", "html")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !(run.threshold > 0 && run.threshold <= 1) {
			return usageError(cmd, errors.New("--threshold takes a number above 0 and up to 1"))
		}
		return run.execute(cmd.Context(), args)
	}
	return cmd
}

func (run *statsRun) execute(ctx context.Context, paths []string) (err error) {
	var baseline *train.Statistics
	if run.against != nil {
		baseline, err = run.gather(ctx, run.against, nil)
		if err != nil {
			return err
		}
	}
	current, err := run.gather(ctx, paths, baseline)
	if err != nil {
		return err
	}
	var drift *host.Drift
	if baseline != nil {
		drift, err = current.Drift(baseline, run.threshold)
		if err != nil {
			return err
		}
	}
	var out bytes.Buffer
	if err := run.render(&out, strings.Join(paths, ", "), current, drift); err != nil {
		return err
	}
	if err := writeResult(run.output, out.Bytes()); err != nil || drift == nil || drift.OK {
		return err
	}
	return errBadData
}

func (run *statsRun) render(w io.Writer, title string, s *train.Statistics, drift *host.Drift) error {
	extension := strings.ToLower(filepath.Ext(run.output))
	if run.asJSON || !run.asHTML && extension == ".json" {
		if drift == nil {
			return s.SaveTo(w, true)
		}
		return writeJSON(w, drift)
	}
	summary, err := s.Summary()
	switch {
	case err != nil:
		return err
	case run.asHTML || extension == ".html" || extension == ".htm":
		return statsview.WritePage(w, title, summary, drift)
	case drift != nil:
		return statsview.WriteDrift(w, drift)
	}
	return statsview.WriteSummary(w, summary)
}

// gather returns the statistics of data files, or merges files that hold statistics.
func (run *statsRun) gather(ctx context.Context, paths []string, like *train.Statistics) (*train.Statistics, error) {
	if holdsStatistics(paths[0]) {
		return run.merge(paths)
	}
	var expected []string
	if like != nil {
		expected = like.Columns()
	}
	r, err := run.data.open(paths, dataset.Options{Decode: core.TextOptions{Expected: expected}})
	if err != nil {
		return nil, err
	}
	defer closeData(r)
	if err := refuseOverwrite(run.output, r.Files()...); err != nil {
		return nil, err
	}
	options, done := run.data.training("stats", r)
	defer done()
	return train.Gather(ctx, r, like, options)
}

func (run *statsRun) merge(paths []string) (*train.Statistics, error) {
	if err := refuseOverwrite(run.output, paths...); err != nil {
		return nil, err
	}
	var files []train.SavedFile
	for _, path := range paths {
		text, err := readText(path, run.data.limits.Limits)
		if err != nil {
			return nil, err
		}
		files = append(files, train.SavedFile{Name: path, Text: text})
	}
	return train.ReadStatistics(files...)
}

var ownFile = regexp.MustCompile(`(?s)^\W*\{.*"skewless(_statistics)?"\s*:\s*\d`)

// holdsStatistics reports whether a file starts as saved statistics or a pipeline does.
func holdsStatistics(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a look would use up a pipe
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	return ownFile.Match(start)
}
