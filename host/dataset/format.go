package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host/dataset/internal/parquetfile"
)

// Format names a file format.
type Format string

// The formats. NPY is only written. When reading, Arrow and ArrowStream
// are alike, and so are JSONLines and JSON.
const (
	CSV         Format = "csv"
	TSV         Format = "tsv"
	JSONLines   Format = "jsonl"
	JSON        Format = "json" // one array of objects
	Parquet     Format = "parquet"
	Arrow       Format = "arrow"  // the IPC file format, also called Feather
	ArrowStream Format = "arrows" // the IPC stream format
	TFRecord    Format = "tfrecord"
	NPY         Format = "npy"
)

var (
	readFormats  = []string{"csv", "tsv", "jsonl", "json", "parquet", "arrow", "arrows", "tfrecord"}
	writeFormats = append(slices.Clip(readFormats), "npy")

	otherExtensions = map[string]Format{
		"tab": TSV, "ndjson": JSONLines, "pq": Parquet, "feather": Arrow, "ipc": Arrow,
		"stream": ArrowStream, "tfrecords": TFRecord, "tfrec": TFRecord, "recordio": TFRecord,
	}
)

func (f Format) check(known []string) error {
	if f == "" || slices.Contains(known, string(f)) {
		return nil
	}
	return fault.New(fault.Usage, "no format is named %q", string(f)).WithHint("%s", fault.Choose(string(f), known))
}

// formatOfName returns the format that a file's extension stands for, or "".
func formatOfName(path string) (format Format, gzipped bool) {
	path, gzipped = strings.CutSuffix(strings.ToLower(path), ".gz")
	extension := strings.TrimPrefix(filepath.Ext(path), ".")
	if slices.Contains(writeFormats, extension) {
		return Format(extension), gzipped
	}
	return otherExtensions[extension], gzipped
}

const (
	arrowMagic  = "ARROW1\x00\x00"
	streamMagic = "\xff\xff\xff\xff"
	gzipMagic   = "\x1f\x8b"
)

var otherPackers = map[string]string{"BZh91AY&SY": "bzip2", "\xfd7zXZ\x00": "xz", "\x28\xb5\x2f\xfd": "zstd"}

// recognise opens a file as the format that was asked for, else the one that its first bytes show.
func (r *Reader) recognise(f *input) (blockReader, error) {
	o := &r.options
	if err := f.open(o); err != nil {
		return nil, err
	}
	in := bufio.NewReaderSize(f, f.bufferSize(1<<16))
	head, err := peek(in, recordHeaderBytes)
	gzipped := bytes.HasPrefix(head, []byte(gzipMagic)) && !isRecordHeader(head)
	if gzipped {
		var inflated *gzip.Reader
		inflated, err = gzip.NewReader(in)
		if err == nil {
			in = bufio.NewReaderSize(inflated, 1<<16)
			head, err = peek(in, recordHeaderBytes)
		}
	}
	if err == nil && !gzipped && isZlibTFRecord(in) {
		var inflated io.Reader
		inflated, err = zlib.NewReader(in)
		if err == nil {
			return &recordReader{in: bufio.NewReaderSize(inflated, 1<<16), file: f, options: o}, nil
		}
	}
	if err != nil {
		return nil, f.unreadable(err)
	}
	for magic, packer := range otherPackers {
		if bytes.HasPrefix(head, []byte(magic)) && !isRecordHeader(head) {
			return nil, fault.New(fault.Data, "the file is packed with %s, and only gzip is read", packer).WithHint("Pipe it in: %s -dc FILE | skewless ... -", packer)
		}
	}
	named, _ := formatOfName(f.name)
	format := o.Format
	if format == "" {
		format = formatOfBytes(head, named)
	}
	if len(head) == 0 && (format != "" && format != TFRecord && format != JSONLines || named == CSV || named == TSV) {
		return nil, fault.New(fault.Data, "the file is empty")
	}
	if gzipped && (format == Parquet || bytes.HasPrefix(head, []byte(arrowMagic))) {
		return nil, fault.New(fault.Data, "a Parquet or Arrow file is read from its end, which gzip does not allow").WithHint("Unpack it first.")
	}
	switch format {
	case Parquet:
		return openParquet(f, in, o)
	case Arrow, ArrowStream:
		return openArrow(f, in, o)
	case TFRecord:
		return &recordReader{in: in, file: f, options: o}, nil
	}
	text := bufio.NewReader(transform.NewReader(in, unicode.BOMOverride(r.encoding.NewDecoder())))
	head, err = peek(text, 512)
	if err != nil {
		return nil, f.unreadable(err)
	}
	if format == "" {
		format, err = formatOfText(head, named)
		if err != nil {
			return nil, err
		}
	}
	return newTextReader(f, text, format, o), nil
}

func peek(in *bufio.Reader, n int) ([]byte, error) {
	head, err := in.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// formatOfBytes returns a binary format, or "" for text.
func formatOfBytes(head []byte, named Format) Format {
	text := !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' || '\r' < r && r < ' ' })
	switch {
	case isRecordHeader(head):
		return TFRecord
	case bytes.HasPrefix(head, []byte(parquetfile.Magic)) && !text:
		return Parquet
	case bytes.HasPrefix(head, []byte(arrowMagic)) || bytes.HasPrefix(head, []byte(streamMagic)):
		return Arrow
	case (!text || len(head) < recordHeaderBytes) && (named == Parquet || named == Arrow || named == ArrowStream || named == TFRecord):
		return named // damaged: its reader says how
	}
	return ""
}

func formatOfText(head []byte, named Format) (Format, error) {
	start := bytes.TrimSpace(head)
	inside, isArray := bytes.CutPrefix(start, []byte("["))
	inside = bytes.TrimSpace(inside)
	if err := core.CheckText(head); err != nil {
		return "", err
	}
	switch {
	case bytes.IndexByte(head[:min(len(head), recordHeaderBytes)], 0) >= 0:
		return "", fault.New(fault.Data, "this is not text, Parquet, Arrow or TFRecord, plain or in gzip")
	case len(start) == 0 || start[0] == '{' || isArray && (len(inside) == 0 || inside[0] == '{' || inside[0] == ']'):
		return JSONLines, nil
	case named == JSON || named == JSONLines:
		return JSONLines, nil
	}
	return CSV, nil
}
