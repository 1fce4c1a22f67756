// Command peers converts a file with package dataset, so that check.py can compare
// both ends with other libraries. Decoded rows are written as JSON Lines.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"math"
	"os"
	"slices"

	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/decodetest"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: peers FROM TO [COLUMN | -whole]")
	}
	if err := convert(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

const blockRows = 1000

func convert(from, to string, only []string) error {
	w, err := dataset.Create(to, dataset.WriteOptions{})
	if err != nil {
		return err
	}
	defer w.Abort()
	if slices.Contains(only, "-whole") {
		err = copyWhole(from, w)
	} else {
		err = copyRead(from, only, w)
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// copyWhole writes an Arrow stream's records as they are. Our reader would take a sparse output's struct apart.
func copyWhole(from string, w *dataset.Writer) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	r, err := ipc.NewReader(bytes.NewReader(text))
	if err != nil {
		return err
	}
	for r.Next() {
		for start, rows := int64(0), r.Record().NumRows(); start < rows; start += blockRows {
			if err := w.Write(r.Record().NewSlice(start, min(start+blockRows, rows))); err != nil {
				return err
			}
		}
	}
	return r.Err()
}

// copyRead writes what package dataset reads.
func copyRead(from string, only []string, w *dataset.Writer) error {
	r, err := dataset.Open([]string{from}, dataset.Options{
		BlockBytes: 50_000, BlockRows: blockRows,
		Needed: func(name string) bool { return len(only) == 0 || name == only[0] },
	})
	if err != nil {
		return err
	}
	out := json.NewEncoder(os.Stdout)
	return dataset.Map(context.Background(), r, 1, func(int, *dataset.Block) (any, error) { return nil, nil }, func(b *dataset.Block, _ any) error {
		if b.Record != nil {
			return w.Write(b.Record)
		}
		var recorder decodetest.Recorder
		err := b.Feed(&recorder)
		for i := 0; i < len(recorder.Rows) && err == nil; i++ {
			err = out.Encode(floatsAsBits(recorder.Rows[i].Values))
		}
		return err
	})
}

// floatsAsBits lets NaN through JSON.
func floatsAsBits(row map[string]any) map[string]any {
	for _, value := range row {
		items, _ := value.([]any)
		for i, item := range items {
			if x, ok := item.(float32); ok {
				items[i] = math.Float32bits(x)
			}
		}
	}
	return row
}
