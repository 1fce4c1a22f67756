// Command leaves checks and times github.com/dmitryikh/leaves on the LightGBM model of bench/predict, after preprocessing
// that is written by hand. It reads neither XGBoost's current formats nor scikit-learn's random forests.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dmitryikh/leaves"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func read(name string) []byte { return must(os.ReadFile(filepath.Join(os.Args[1], name))) }

type row struct {
	numbers []float32
	words   []string
}

// features scales the numbers, and gives each word its slot.
type features struct {
	Mean, Scale []float64
	Categories  [][]string

	slots []map[string]int
	width int
}

func readFeatures() *features {
	f := new(features)
	check(json.Unmarshal(read("features.json"), f))
	f.width = len(f.Mean)
	for _, categories := range f.Categories {
		slots := map[string]int{}
		for _, category := range categories {
			slots[category] = f.width
			f.width++
		}
		f.slots = append(f.slots, slots)
	}
	return f
}

func (f *features) fill(matrix []float64, rows []row) {
	clear(matrix)
	for i, r := range rows {
		out := matrix[i*f.width:]
		for j, x := range r.numbers {
			out[j] = float64((x - float32(f.Mean[j])) / float32(f.Scale[j]))
		}
		for j, word := range r.words {
			if slot, known := f.slots[j][word]; known {
				out[slot] = 1
			}
		}
	}
}

func readRows(numbers int) []row {
	var rows []row
	for _, cells := range must(csv.NewReader(bytes.NewReader(read("rows.csv"))).ReadAll())[1:] {
		r := row{words: cells[numbers:]}
		for _, cell := range cells[:numbers] {
			r.numbers = append(r.numbers, float32(must(strconv.ParseFloat(cell, 32))))
		}
		rows = append(rows, r)
	}
	return rows
}

// best returns the least time of a call in ns, by the method of the peers' README.
func best(call func()) float64 {
	least := math.Inf(1)
	calls := 1
	for samples, start := 0, time.Now(); samples < 3 || time.Since(start) < time.Second/2; {
		before := time.Now()
		for range calls {
			call()
		}
		took := time.Since(before)
		if took < 20*time.Millisecond {
			calls *= 2
			continue
		}
		samples++
		least = min(least, float64(took)/float64(calls))
	}
	return least
}

func main() {
	f := readFeatures()
	rows := readRows(len(f.Mean))
	model := must(leaves.LGEnsembleFromFile(filepath.Join(os.Args[1], "lightgbm.txt"), true))
	expected := make([]float64, len(rows))
	must(binary.Decode(read("lightgbm.f64"), binary.LittleEndian, expected))

	for _, size := range []int{1, 128, len(rows)} {
		matrix := make([]float64, size*f.width)
		predictions := make([]float64, size)
		start := 0
		predict := func() {
			f.fill(matrix, rows[start:][:size])
			check(model.PredictDense(matrix, size, f.width, predictions, 0, 1))
			start = (start + size) % min(4096, 256*size)
		}
		predict()
		for i, x := range predictions {
			if !(math.Abs(x-expected[i]) <= 1e-5) {
				log.Fatalf("leaves gives %v for row %d, expected %v", x, i, expected[i])
			}
		}
		fmt.Printf(`{"peer":"leaves-go","workload":"predict-lightgbm","rows":%d,"ns_per_row":%.2f}`+"\n", size, best(predict)/float64(size))
	}
}
