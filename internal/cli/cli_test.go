package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"skewless": func() { os.Exit(Run(os.Args[1:])) }})
}

// TestScripts runs testdata/script. $EXAMPLE is the bundled example, and $DATA the public data sets if the condition [data] holds.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	data := filepath.Join(root, "../shared/data")
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLE", filepath.Join(root, "examples/churn"))
			env.Setenv("DATA", data)
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, errors.New("unknown condition")
			}
			_, err := os.Stat(data)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

// status runs a command, and checks its exact exit status: status 1 skewless validate ...
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
		err = nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", got, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "goroutine ") { // a panic's status is 2 as well
		ts.Fatalf("the command panicked")
	}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		if cmd.Short == "" || !strings.Contains(cmd.Example, "skewless "+cmd.Name()) {
			t.Errorf("%s lacks a summary or an example", cmd.Name())
		}
	}
}

func TestTextWriterSpellsOutControlCharacters(t *testing.T) {
	const text, want = "é\x1b[2J\r\u009b\u202e\xff\t日本\n", `é\u001b[2J\u000d\u009b\u202e` + "\ufffd\t日本\n"
	for cut := range len(text) {
		var got strings.Builder
		w := &textWriter{out: &got}
		for _, part := range []string{text[:cut], text[cut:]} {
			if n, err := w.Write([]byte(part)); n != len(part) || err != nil {
				t.Fatalf("wrote %d of %d bytes: %v", n, len(part), err)
			}
		}
		if got.String() != want {
			t.Errorf("cut at %d: got %q, want %q", cut, got.String(), want)
		}
	}
}
