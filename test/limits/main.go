//go:build linux

// Limits measures what skewless does at and past its limits, in the command line, in wazero and in Node.
// It fails unless each refusal takes under a second and 256 MB, and ten times the work takes about ten times as much.
// Run it from the repository's root; an argument narrows the cases by name.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	refusalTime  = time.Second
	refusalBytes = 256 << 20
	// steepest allows for caches, which hold all of the smaller case and not the larger. Quadratic work grows 100 times.
	steepest = 25
	noise    = 200 * time.Millisecond
)

// workload is a pipeline and some data of size n. Each of its commands is the arguments
// of the command line, or else "wazero" or "node" and a job that [serve] knows.
type workload struct {
	name       string
	n          int
	spec, data generator
	commands   []string
	refusal    string // It is a part of the error, or is empty if the work is within the limits.
}

// generator writes straight to a file, since a child's peak memory counts from its parent's.
type generator func(w *bufio.Writer, n int)

type cost struct {
	cpu   time.Duration
	bytes int64
}

func main() {
	log.SetFlags(0)
	if len(os.Args) == 3 && os.Args[1] == "wazero" {
		os.Exit(serve(os.Args[2]))
	}
	dir, err := os.MkdirTemp("", "skewless-limits-")
	if err == nil {
		err = errors.Join(measureAll(dir, strings.Join(os.Args[1:], " ")), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measureAll(dir, only string) (failures error) {
	warmUp := workload{spec: text(smallSpec), data: text(smallRow), commands: []string{"wazero transform"}} // This compiles the module.
	if _, err := warmUp.measure(dir, 1); err != nil {
		return err
	}
	for _, w := range append(refusals, growths...) {
		if strings.Contains(w.name, only) {
			if err := w.check(dir); err != nil {
				failures = errors.Join(failures, fmt.Errorf("FAIL %s: %w", w.name, err))
			}
		}
	}
	return failures
}

func (w *workload) check(dir string) (failures error) {
	large, err := w.measure(dir, w.n)
	small := large
	if err == nil && w.refusal == "" {
		small, err = w.measure(dir, w.n/10)
	}
	if err != nil {
		return err
	}
	for i, command := range w.commands {
		a := small[i]
		b := large[i]
		line := fmt.Sprintf("%-34s %-46s %6d ms %5d MB", w.name, command, b.cpu.Milliseconds(), b.bytes>>20)
		ok := b.cpu < refusalTime && b.bytes < refusalBytes
		if w.refusal == "" {
			line += fmt.Sprintf("  %4.1f and %4.1f times a tenth", float64(b.cpu)/float64(a.cpu), float64(b.bytes)/float64(a.bytes))
			ok = b.cpu < steepest*a.cpu+noise && b.bytes < 12*a.bytes
		}
		fmt.Println(line)
		if !ok {
			failures = errors.Join(failures, fmt.Errorf("%s takes too much", command))
		}
	}
	return failures
}

func (w *workload) measure(dir string, n int) (costs []cost, err error) {
	if err := errors.Join(write(filepath.Join(dir, "spec"), w.spec, n), write(filepath.Join(dir, "data"), w.data, n)); err != nil {
		return nil, err
	}
	for _, command := range w.commands {
		cmd, err := commandOf(command)
		if err != nil {
			return nil, err
		}
		var stderr head
		cmd.Dir = dir
		cmd.Stderr = &stderr
		err = cmd.Run()
		state := cmd.ProcessState
		if state == nil || (err == nil) != (w.refusal == "") || !strings.Contains(stderr.String(), w.refusal) || state.ExitCode() > 2 {
			return nil, fmt.Errorf("%s at size %d: %w: %.400s", command, n, err, stderr.String())
		}
		costs = append(costs, cost{state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10})
	}
	return costs, nil
}

func commandOf(command string) (*exec.Cmd, error) {
	root, err := os.Getwd()
	self, other := os.Executable()
	switch args := strings.Fields(command); args[0] {
	case "wazero":
		return exec.Command(self, args...), errors.Join(err, other)
	case "node":
		return exec.Command("node", filepath.Join(root, "test/limits/serve.mjs"), args[1]), err
	default:
		return exec.Command(filepath.Join(root, "bin/skewless"), args...), err
	}
}

func write(path string, g generator, n int) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if g != nil {
		g(w, n)
	}
	return errors.Join(w.Flush(), f.Close())
}

// head keeps the start of what is written to it.
type head struct{ strings.Builder }

func (h *head) Write(p []byte) (int, error) {
	h.Builder.Write(p[:min(len(p), max(4096-h.Len(), 0))])
	return len(p), nil
}
