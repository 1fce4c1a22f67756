package host_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/random"
)

// digest hashes the rows kept and every output, as js/test/digest.js does. A batch past a limit must be refused in the same words.
func digest(t *testing.T, p *host.Pipeline, rows []byte) string {
	t.Helper()
	var kept []int32
	features, err := p.TransformBatch(t.Context(), host.JSON(rows), host.SkipInvalid(&kept))
	if refusal, ok := errors.AsType[*host.Error](err); ok && refusal.Code == host.CodeLimit {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(refusal.Error())))
	}
	if err != nil {
		t.Fatal(err)
	}
	h := sha256.New()
	err = binary.Write(h, binary.LittleEndian, kept)
	for _, name := range features.Names() {
		f := features.Get(name)
		for _, slice := range []any{f.Float32s, f.Float64s, f.Int32s, f.Int64s, f.Uint64s, f.Bools, []byte(strings.Join(f.Strings, "\n")), f.RowSplits} {
			err = errors.Join(err, binary.Write(h, binary.LittleEndian, slice))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

type drawnCase struct{ Pipeline, Rows string }

// drawCases returns random pipelines and batches: as many as SKEWLESS_CASES says, or a quick few.
func drawCases(t *testing.T) []drawnCase {
	t.Helper()
	g, err := random.New("../core/internal/pipeline/op/examples")
	if err != nil {
		t.Fatal(err)
	}
	n, err := strconv.Atoi(os.Getenv("SKEWLESS_CASES"))
	if err != nil {
		n = 30
	}
	cases := make([]drawnCase, n)
	for seed := range cases {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		cases[seed] = drawnCase{g.Pipeline(r), strings.Join(g.Rows(r, []int{1, 20, 260}[seed%3]), "\n")}
	}
	return cases
}

// digestsOf runs a program that reads cases as JSON, and prints a digest for each.
func digestsOf(t *testing.T, cases []drawnCase, command ...string) []string {
	t.Helper()
	input, err := json.Marshal(cases)
	program := exec.CommandContext(t.Context(), command[0], command[1:]...)
	program.Stdin = bytes.NewReader(input)
	program.Stderr = os.Stderr
	output, runErr := program.Output()
	if digests := strings.Fields(string(output)); errors.Join(err, runErr) == nil && len(digests) == len(cases) {
		return digests
	}
	t.Fatalf("%s: %v, %v, after printing %q", command, err, runErr, output)
	return nil
}

// "make test-processors" also runs the native half on other processors.
func TestRandomPipelinesGiveTheBitsThatNodeDoes(t *testing.T) {
	cases := drawCases(t)
	inNode := digestsOf(t, cases, "node", "../js/test/digest.js")
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		for seed, c := range cases {
			if digest(t, mustLoad(t, c.Pipeline, engine...), []byte(c.Rows)) != inNode[seed] {
				t.Errorf("seed %d differs for %s", seed, c.Pipeline)
			}
		}
	})
}
