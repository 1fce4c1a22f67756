package host_test

import (
	"os"
	"strconv"
	"testing"

	"github.com/skewless/skewless/host"
)

// "make soak" sets SKEWLESS_CALLS to ten million.
func TestMemoryLevelsOffOverManyCalls(t *testing.T) {
	calls, err := strconv.Atoi(os.Getenv("SKEWLESS_CALLS"))
	if err != nil {
		calls = 150_000
	}
	rt, err := host.NewRuntime(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = rt.Close(t.Context()) }()
	p, err := rt.Load(t.Context(), []byte(expansive))
	if err != nil {
		t.Fatal(err)
	}
	valid := []host.Batch{host.Record(recordNamed(t, "c", 1)), host.Record(recordNamed(t, "c", 5)), host.JSON([]byte(`{"c": "a"}`))}
	invalid := host.JSON([]byte(`{"c": 1}`))
	peak := int64(0)
	for i := range calls {
		batch := valid[i%len(valid)]
		if i%100 == 0 {
			batch = invalid
		}
		if i%7 == 0 {
			_, err = p.ValidateBatch(t.Context(), batch, host.Outputs("id"))
		} else {
			_, err = p.TransformBatch(t.Context(), batch)
			if i%100 == 0 && err != nil {
				err = nil
			} else if i%100 == 0 {
				t.Fatal("an invalid row was transformed")
			}
		}
		if err == nil && i%50 == 0 {
			_, err = p.Describe(t.Context()) // this leaves garbage, which the module's collector must keep up with
		}
		peak = max(peak, rt.MemoryUsed())
		if err != nil || peak > 24<<20 {
			t.Fatalf("call %d: %v, with %d bytes", i, err, peak)
		}
	}
	t.Logf("%d calls, at most %d bytes", calls, peak)
}
