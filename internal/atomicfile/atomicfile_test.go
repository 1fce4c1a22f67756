package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skewless/skewless/internal/atomicfile"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireOnly(t *testing.T, path, contents string) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if string(got) != contents || len(entries) != 1 {
		t.Errorf("the file holds %q, want %q, and its directory has %v", got, contents, entries)
	}
}

func TestADiscardedDraftLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	check(t, atomicfile.WriteFile(path, []byte("old")))
	draft, err := atomicfile.Create(path)
	check(t, err)
	_, err = draft.WriteString("new")
	check(t, err)
	draft.Discard()
	requireOnly(t, path, "old")
}

func TestALinkAndPermissionsSurvive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.WriteFile(path, []byte("old"), 0o600))
	check(t, os.Symlink(path, link))
	check(t, atomicfile.WriteFile(link, []byte("new")))
	requireOnly(t, path, "new")
	info, err := os.Stat(path)
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the permissions are %v", info.Mode())
	}
}
