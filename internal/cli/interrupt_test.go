package cli

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const earlierOutput = "the earlier output\n"

// workDir holds a pipeline, many rows for it, and an earlier out.csv.
func workDir(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"p.json":  `{"skewless": 1, "inputs": {"n": {"type": "int64"}}, "outputs": ["n"]}`,
		"in.csv":  "n\n" + strings.Repeat("1234567\n", 400_000),
		"out.csv": earlierOutput,
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireEarlierOutput(t *testing.T, dir string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(dir, "out.csv")); string(got) != earlierOutput {
		t.Errorf("out.csv has %d bytes (%v), want the earlier output", len(got), err)
	}
}

// strays returns the files that workDir did not make.
func strays(t *testing.T, dir string) []os.DirEntry {
	entries, err := os.ReadDir(dir)
	must(t, err)
	return slices.DeleteFunc(entries, func(e os.DirEntry) bool { return slices.Contains([]string{"p.json", "in.csv", "out.csv"}, e.Name()) })
}

func requireCleanFailure(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	requireEarlierOutput(t, cmd.Dir)
	status := cmd.ProcessState.ExitCode()
	left := strays(t, cmd.Dir)
	if status != exitFailed || len(left) > 0 {
		t.Errorf("the status is %d and these files are left: %v; want %d and none", status, left, exitFailed)
	}
}

// signalMidWrite stops a transform that has written some rows, and is waiting for more.
func signalMidWrite(t *testing.T, signal os.Signal) *exec.Cmd {
	cmd := exec.Command("skewless", "transform", "p.json", "-", "-o", "out.csv")
	cmd.Dir = workDir(t)
	stdin, err := cmd.StdinPipe()
	must(t, err)
	rows, err := os.ReadFile(filepath.Join(cmd.Dir, "in.csv"))
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	_, err = stdin.Write(rows)
	must(t, err)
	hasBytes := func(e os.DirEntry) bool { info, err := e.Info(); return err == nil && info.Size() > 0 }
	for deadline := time.Now().Add(time.Minute); !slices.ContainsFunc(strays(t, cmd.Dir), hasBytes); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was written")
		}
	}
	must(t, cmd.Process.Signal(signal))
	_ = cmd.Wait()
	return cmd
}

func TestInterruptedRunLeavesNothing(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		requireCleanFailure(t, signalMidWrite(t, signal))
	}
}

func TestKilledRunLeavesTheEarlierOutput(t *testing.T) {
	dir := signalMidWrite(t, os.Kill).Dir
	requireEarlierOutput(t, dir)
	for _, left := range strays(t, dir) {
		if !strings.HasPrefix(left.Name(), ".") {
			t.Errorf("%s could be taken for an output", left.Name())
		}
	}
}

// A limit on the size of files fails a write part of the way, as a full disk does.
func TestFullDiskLeavesNothing(t *testing.T) {
	for _, script := range []string{
		"ulimit -f 100; exec skewless transform p.json in.csv -o out.csv",
		"ulimit -f 0; exec skewless infer in.csv -o out.csv",
		"ulimit -f 0; exec skewless fit p.json in.csv -o out.csv",
	} {
		cmd := exec.Command("sh", "-c", script)
		cmd.Dir = workDir(t)
		output, _ := cmd.CombinedOutput()
		requireCleanFailure(t, cmd)
		if !strings.HasPrefix(string(output), "skewless: out.csv: ") || !strings.Contains(string(output), "too large") {
			t.Errorf("%s: said %q", script, output)
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	cmd := exec.Command("skewless", "transform", "p.json", "in.csv", "--kept", "out.csv")
	var stderr strings.Builder
	cmd.Dir = workDir(t)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	first, _ := bufio.NewReader(stdout).ReadString('\n')
	must(t, stdout.Close())
	_ = cmd.Wait()
	requireCleanFailure(t, cmd)
	if first != "{\"n\":1234567}\n" || stderr.Len() > 0 {
		t.Errorf("wrote %q and said %q", first, stderr.String())
	}
}
