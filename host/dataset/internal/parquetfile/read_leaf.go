package parquetfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go"

	"github.com/skewless/skewless/internal/raw"
)

// levels has an entry for each value of a leaf, and for each null or empty list above it.
type levels struct {
	repetition []byte // It is empty if the leaf is in no list.
	definition []byte // It is empty if nothing can be null.
	count      int
}

// leafReader takes rows from the pages of one leaf in one row group.
type leafReader struct {
	*leaf
	definedAt byte
	inList    bool
	pages     parquet.Pages

	page       parquet.Page
	pageLevels levels  // The page's entries that are still to be read.
	pageValues values  // Its values, unless it has indices.
	indices    []int32 // Its indices into the dictionary.
	isIndexed  bool
	nextValue  int
	dictionary *values

	levels    levels // The entries of the rows last read.
	textBytes int    // The bytes of their values, as a guess at the next rows'.
}

// read returns the values of the next rows, and leaves their entries in r.levels.
func (r *leafReader) read(rows int) (values, error) {
	r.levels = levels{repetition: r.levels.repetition[:0], definition: r.levels.definition[:0]}
	out := values{size: r.size, data: raw.Uncleared(16 + min(r.size, 32)*rows)}
	if r.size == 0 {
		out.data = raw.Uncleared(max(r.textBytes+r.textBytes/16, 8*rows) + shortText)
		out.offsets = raw.Cast[uint32](raw.Uncleared(4*rows + 16)[:4*rows+16])[:1]
		out.offsets[0] = 0
	}
	// A row of lists may go on in the next page, so it ends only where another starts or the pages do.
	for left := rows; left > 0 || r.inList; {
		if r.pageLevels.count == 0 {
			err := r.nextPage()
			if errors.Is(err, io.EOF) && left == 0 {
				break
			}
			if errors.Is(err, io.EOF) {
				return out, fmt.Errorf("it ends %d rows early", left)
			}
			if err != nil {
				return out, err
			}
			continue
		}
		entries, started := r.entriesOf(left)
		if entries == 0 {
			break
		}
		left -= started
		r.take(entries, &out)
		if len(out.data) > mostText {
			return out, errors.New("its values are too long")
		}
	}
	r.textBytes = len(out.data)
	return out, nil
}

// entriesOf returns how many of the page's entries belong to the row in progress and to that many
// more rows, and how many rows they start.
func (r *leafReader) entriesOf(rows int) (entries, started int) {
	if !r.inList {
		entries = min(rows, r.pageLevels.count)
		return entries, entries
	}
	repetition := r.pageLevels.repetition
	for ; ; started++ {
		skipped := bytes.IndexByte(repetition[entries:], 0)
		if skipped < 0 {
			return len(repetition), started
		}
		if started == rows {
			return entries + skipped, started
		}
		entries += skipped + 1
	}
}

// take moves entries from the page to r.levels, and their values to out.
func (r *leafReader) take(entries int, out *values) {
	from := &r.pageLevels
	from.count -= entries
	r.levels.count += entries
	if r.inList {
		r.levels.repetition = append(r.levels.repetition, from.repetition[:entries]...)
		from.repetition = from.repetition[entries:]
	}
	present := entries
	if r.definedAt > 0 {
		present = bytes.Count(from.definition[:entries], []byte{r.definedAt})
		r.levels.definition = append(r.levels.definition, from.definition[:entries]...)
		from.definition = from.definition[entries:]
	}
	switch {
	case present == 0 || r.dataType.ID() == arrow.NULL:
		return
	case r.isIndexed:
		out.appendIndexed(r.dictionary, r.indices[r.nextValue:r.nextValue+present])
	default:
		out.appendRange(&r.pageValues, r.nextValue, present)
	}
	r.nextValue += present
}

func (r *leafReader) nextPage() (err error) {
	parquet.Release(r.page)
	r.page, err = r.pages.ReadPage()
	if err != nil {
		r.page = nil
		return err
	}
	r.pageLevels = levels{r.page.RepetitionLevels(), r.page.DefinitionLevels(), int(r.page.NumValues())}
	r.nextValue = 0
	data := r.page.Data()
	dictionary := r.page.Dictionary()
	r.isIndexed = dictionary != nil
	if !r.isIndexed {
		r.pageValues = r.decoded(data, int(r.page.NumValues()-r.page.NumNulls()))
		return nil
	}
	r.indices = slices.Clip(data.Int32())
	if r.dictionary == nil {
		entries := r.decoded(dictionary.Page().Data(), dictionary.Len())
		entries.data = slices.Concat(entries.data, make([]byte, shortText))
		entries.offsets = slices.Clone(entries.offsets)
		r.dictionary = &entries
	}
	return nil
}

func (r *leafReader) close() {
	parquet.Release(r.page)
	r.page = nil
	_ = r.pages.Close() // Nothing was written.
}
