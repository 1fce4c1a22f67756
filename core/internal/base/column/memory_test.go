package column

import (
	"bytes"
	"testing"
)

func TestEqualSeesEveryByte(t *testing.T) {
	for size := range 40 {
		a := bytes.Repeat([]byte{'x'}, size+1)[1:]
		if !Equal(a, bytes.Clone(a)) || Equal(a, append(bytes.Clone(a), 'x')) {
			t.Errorf("%d bytes: wrong for a copy, or for one that is longer", size)
		}
		for at := range size {
			b := bytes.Clone(a)
			b[at] = 'y'
			if Equal(a, b) {
				t.Errorf("%d bytes: a difference at %d is not seen", size, at)
			}
		}
	}
}
