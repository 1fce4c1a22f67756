package dataset

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// arrowEncoder writes records as they are: there is nothing to encode.
type arrowEncoder struct {
	isFile bool
	ipc    interface {
		Write(arrow.Record) error
		Close() error
	}
}

func (e *arrowEncoder) begin(out io.Writer, schema *arrow.Schema) (err error) {
	if e.isFile {
		e.ipc, err = ipc.NewFileWriter(&counter{out: out}, ipc.WithSchema(schema))
	} else {
		e.ipc = ipc.NewWriter(out, ipc.WithSchema(schema))
	}
	return err
}

func (e *arrowEncoder) write(_ io.Writer, part *Part) error { return e.ipc.Write(part.record) }
func (e *arrowEncoder) end(io.Writer, int64) error          { return e.ipc.Close() }

// counter lets a stream stand in for a file that is only asked where it has got to.
type counter struct {
	out     io.Writer
	written int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.out.Write(p)
	c.written += int64(n)
	return n, err
}

func (c *counter) Tell() int64 { return c.written }

func (c *counter) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return c.written, nil
}
