package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/web/demo"
)

func init() { commands = append(commands, previewCommand) }

func previewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preview [PIPELINE] [DATA [DATA]]",
		Short: "Explore a pipeline and its data in a browser",
		Long: `Preview serves a page on this machine alone, and prints its address. The page draws each column
and feature, and follows edits to the pipeline. With data and no pipeline it infers one, and with
neither it opens on an example. A second data file is compared with the first, for drift.
It changes no file: download the pipeline from the page.`,
		Example: `  skewless preview
  skewless preview train.csv
  skewless preview train.csv today.parquet
  skewless preview pipeline.json test.parquet --port 8080`,
		Args: cobra.MaximumNArgs(3),
	}
	port := cmd.Flags().Uint16("port", 0, "listen on this `PORT`; by default any that is free")
	flags := addDataFlags(cmd)
	_ = cmd.Flags().MarkHidden("threads") // the flag exists, and the browser does the work
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		handler, path, err := pageOf(cmd.Context(), flags, args)
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(*port)))
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "http://%s%s\n", listener.Addr(), path); err != nil {
			return err
		}
		cmd.PrintErrln("Open that address in a browser. Ctrl-C stops the server.")
		server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
		context.AfterFunc(cmd.Context(), func() { _ = server.Close() })
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}
	return cmd
}

// pageOf reads the files that the arguments name, and returns the page that opens them and its path.
func pageOf(ctx context.Context, flags *dataFlags, args []string) (http.Handler, string, error) {
	var pipeline *demo.File
	if len(args) == 3 || len(args) > 0 && looksLikePipeline(args[0]) {
		text, err := readPipeline(args[0], flags.limits.Limits)
		if err != nil {
			return nil, "", err
		}
		pipeline = &demo.File{Name: filepath.Base(args[0]), Contents: text}
		args = args[1:]
	}
	var data []*demo.File
	for _, path := range args {
		file, err := readForPage(ctx, flags, path, dataset.Options{})
		if err != nil {
			return nil, "", err
		}
		data = append(data, file)
	}
	page, path, err := demo.Handler(pipeline, data...)
	if err != nil {
		return nil, "", err
	}
	convert := func(ctx context.Context, parquet io.Reader) ([]byte, error) {
		// The flags are about the files that were named, and not about this one.
		plain := addDataFlags(&cobra.Command{})
		plain.limits = flags.limits
		file, err := readForPage(ctx, plain, "-", dataset.Options{Stdin: parquet})
		if failure, ok := errors.AsType[*host.Error](err); ok {
			failure.File = ""
		}
		if err != nil {
			return nil, err
		}
		return file.Contents, nil
	}
	return demo.Converting(page, convert), path, nil
}

// pipelineStart finds the key "skewless" or, in a pipeline that has forgotten it, the definition of an input or a feature.
var pipelineStart = regexp.MustCompile(`(?s)^\x{feff}?\s*\{.*("skewless"\s*:|"(inputs|features)"\s*:\s*\{\s*"[^"]*"\s*:\s*\{[^{}]*"(type|op)"\s*:)`)

// looksLikePipeline tells the first argument's kind. A pipe can be read only once, and is taken for data.
func looksLikePipeline(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	head, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	return pipelineStart.Match(head)
}

// readForPage turns a data file into what the page reads: UTF-8 text, or an Arrow stream.
func readForPage(ctx context.Context, flags *dataFlags, path string, options dataset.Options) (*demo.File, error) {
	r, err := flags.open([]string{path}, options)
	if err != nil {
		return nil, err
	}
	defer closeData(r)
	refuse := func(message, hint string) (*demo.File, error) {
		return nil, &host.Error{Code: host.CodeUsage, File: path, Message: message, Hint: hint}
	}
	if len(r.Files()) > 1 {
		return refuse("the page takes one file for each argument", "Name one of these files.")
	}
	file := &demo.File{Name: filepath.Base(path)}
	var contents bytes.Buffer
	var records *ipc.Writer
	for ctx.Err() == nil {
		block, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			file.Contents = contents.Bytes()
			return file, nil
		case err != nil:
			return nil, err
		case contents.Len() > demo.MostBytes:
			return refuse("this is more than 1 GiB of data, which a browser cannot hold", "Preview a part of it.")
		case block.Record != nil:
			if records == nil {
				records = ipc.NewWriter(&contents, ipc.WithSchema(block.Record.Schema()))
			}
			if err := records.Write(block.Record); err != nil {
				return nil, err
			}
		case block.Decode.Format == core.Examples:
			return refuse("the page reads CSV, JSON, Parquet and Arrow, but not TFRecord", `"skewless stats" describes such a file.`)
		default:
			if file.Options == nil {
				file.Options = []byte(block.Decode.JSON().String())
			}
			appendText(&contents, block)
		}
	}
	return nil, ctx.Err()
}

// appendText joins a block to those before it. The reader has made each piece of a JSON array an array of its own.
func appendText(contents *bytes.Buffer, block *dataset.Block) {
	start := contents.Len()
	contents.Write(block.Data)
	if joint := contents.Bytes()[max(start-1, 0):]; block.Decode.Format == core.JSONLines && bytes.HasPrefix(joint, []byte("][")) {
		copy(joint, ", ")
	}
}
