package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/collected"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func init() { commands = append(commands, collectCommand) }

// collectRun is one run of the command.
type collectRun struct {
	cmd          *cobra.Command
	data         *dataFlags
	decimal      *choice
	output       string
	featuresFile string
	validation   []string
	semantics    map[string]string
}

func collectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "collect DATA... -o DIR",
		Short: "Write training and validation datasets in Arrow",
		Long: `Collect gives each column a semantic (numerical, categorical, categorical_set, hash or boolean)
and writes the rows as Arrow files, with their data spec and statistics. It says on standard error
what it chose. DIR is replaced as a whole once all is written, or not at all.` + dataHelp,
		Example: `  skewless collect train.csv --validation test.csv -o examples
  skewless collect 'logs/*.parquet' --semantic user=hash,hour=categorical -o examples`,
		Args: needs("data"),
	}
	run := &collectRun{cmd: cmd}
	flags := cmd.Flags()
	flags.StringVarP(&run.output, "output", "o", "", "write the dataset to this `DIR`: a new one, an empty one, or an earlier dataset")
	flags.StringArrayVar(&run.validation, "validation", nil, "the `DATA` of the validation split; may be repeated")
	flags.StringToStringVar(&run.semantics, "semantic", nil, "give columns other semantics than those inferred, as `COLUMN=SEMANTIC`")
	flags.StringVar(&run.featuresFile, "features", "", "infer nothing, and collect the features that this JSON `FILE` defines")
	run.decimal = addChoice(cmd, "decimal", "the decimal mark of numbers that can be read both ways, such as 1,234", "", ".", ",")
	run.data = addDataFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("features", "semantic")
	cmd.MarkFlagsMutuallyExclusive("features", "decimal")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if isStandardOutput(run.output) {
			return usageError(cmd, errors.New("collect needs a directory to write: -o DIR"))
		}
		if err := collected.Replaceable(run.output); err != nil {
			return err
		}
		return run.collect(cmd.Context(), args)
	}
	return cmd
}

func (r *collectRun) collect(ctx context.Context, paths []string) error {
	inferred := r.featuresFile == ""
	training, err := r.data.open(paths, dataset.Options{Reread: inferred})
	if err != nil {
		return err
	}
	defer closeData(training)
	var features []byte
	if inferred {
		features, err = r.infer(ctx, training)
	} else {
		features, err = readPipeline(r.featuresFile, r.data.limits.Limits)
	}
	if err != nil {
		return err
	}
	w, err := collected.Create(r.output, features)
	if err != nil {
		return inPipeline(r.featuresFile, err)
	}
	defer w.Abort()

	// Now that the columns are known, files are read for them alone, and headers are matched to them.
	columns := w.Columns()
	options := dataset.Options{Decode: core.TextOptions{Expected: columns}, Needed: core.NeedsOneOf(columns)}
	var readers []*dataset.Reader
	for i, files := range [][]string{paths, r.validation} {
		if i == 0 && inferred {
			training.Rewind(options.Needed) // it may have been a pipe, which cannot be opened again
			readers = append(readers, training)
		} else if len(files) > 0 {
			reader, err := r.data.open(files, options)
			if err != nil {
				return err
			}
			defer closeData(reader)
			readers = append(readers, reader)
		}
	}
	return r.write(ctx, w, readers)
}

// infer chooses the features, and says what it chose.
func (r *collectRun) infer(ctx context.Context, training *dataset.Reader) ([]byte, error) {
	options, done := r.data.training("reading", training)
	// Dates are kept as they are written, so their order is of no account.
	draft, err := train.Infer(ctx, training, host.InferOptions{DateOrder: "dmy", Decimal: r.decimal.value}, options)
	done()
	if err != nil {
		return nil, err
	}
	features, choices, err := collected.Choose(draft, r.semantics)
	if err != nil {
		return nil, err
	}
	rows := [][]string{{"COLUMN", "SEMANTIC", "TYPE", "BECAUSE"}}
	aboutX := map[string]bool{}
	for i, c := range choices {
		rows = append(rows, []string{c.Name, cmp.Or(string(c.Semantic), "left out"), c.Type, c.Why})
		aboutX[c.Name] = slices.Contains([]string{"constant", "id", "unusable"}, draft.Columns[i].Role)
	}
	var text strings.Builder
	writeTable(&text, rows)
	r.cmd.PrintErr(text.String())
	printNotes(r.cmd, slices.DeleteFunc(draft.Notes, func(note host.Note) bool { return aboutX[note.Name] }))
	return features, nil
}

func (r *collectRun) write(ctx context.Context, w *collected.Writer, readers []*dataset.Reader) error {
	earlier, _ := fs.Glob(os.DirFS(r.output), "*")
	var counts []string
	for i, reader := range readers {
		for _, name := range earlier {
			if err := refuseOverwrite(filepath.Join(r.output, name), reader.Files()...); err != nil {
				return err
			}
		}
		split := []host.Split{host.Training, host.Validation}[i]
		options, done := r.data.training("collecting", reader)
		rows, err := w.Add(ctx, split, reader, options)
		done()
		if err != nil {
			return err
		}
		counts = append(counts, counted(rows, string(split)+" row"))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := w.Commit(); err != nil {
		return err
	}
	r.cmd.PrintErrf("wrote %s to %s\n", strings.Join(counts, " and "), r.output)
	return nil
}
