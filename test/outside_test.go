// Package test holds the tests that span the whole product.
package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/skewless/skewless"

func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, stderr.String())
	}
	return strings.TrimSpace(string(output))
}

// snapshot commits the checkout as it stands to a new repository. The same files give the same commit.
func snapshot(t *testing.T, root string) (repository, commit string) {
	repository = t.TempDir()
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		t.Setenv(role+"_NAME", "test")
		t.Setenv(role+"_EMAIL", "test@example.invalid")
		t.Setenv(role+"_DATE", "2025-01-01T00:00:00Z")
	}
	git := func(args ...string) string {
		return run(t, root, "git", append([]string{"--git-dir", repository, "--work-tree", root}, args...)...)
	}
	run(t, repository, "git", "init", "--bare")
	git("add", "--all")
	git("commit", "--no-gpg-sign", "--no-verify", "--message", "Snapshot")
	return repository, git("rev-parse", "HEAD")
}

func TestAnotherModuleBuildsWithGoAlone(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	repository, commit := snapshot(t, root)
	for name, value := range map[string]string{
		"CGO_ENABLED": "0", "GOWORK": "off", "GONOPROXY": module, "GONOSUMDB": module + "," + run(t, root, "go", "env", "GONOSUMDB"),
		"GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_COUNT": "1",
		"GIT_CONFIG_KEY_0": "url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}
	outside := t.TempDir()
	if err := os.CopyFS(outside, os.DirFS(filepath.Join(root, "examples/job"))); err != nil {
		t.Fatal(err)
	}
	run(t, outside, "go", "mod", "init", "outside")
	run(t, outside, "go", "get", module+"@"+commit)
	run(t, outside, "go", "build", "-mod=mod", "-o", "job")

	got := run(t, filepath.Join(root, "examples/churn"), filepath.Join(outside, "job"), "train.csv", "test.csv", "churned")
	// The first customer is 31. By NumPy, the training ages have a mean of 47.056842 and a deviation of 12.087964.
	if !strings.HasPrefix(got, "250 rows, 0 invalid; x has ") || !strings.Contains(got, "the first row: [-1.32833") {
		t.Errorf("the program printed %q", got)
	}
}
