// What crosses between the Go library and the Python extension in ../bridge.
#ifndef SKEWLESS_H
#define SKEWLESS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  char *data;
  size_t size;
} Bytes;

// Loosely typed values, laid out as the items of a batch.Cells.
typedef struct {
  uint8_t *tags;
  uint64_t *bits;
  size_t count;
  Bytes text;
} Cells;

// A column of a batch. It has the layout of feed.Column.
typedef struct {
  void *schema;  // an ArrowSchema, or NULL if the column is a list among the cells
  void *chunks;  // ArrowArrays
  int64_t chunk_count;
  int64_t field;  // the child of each chunk that is the column, or -1 for the chunk itself
  int64_t cell;   // the index of the list
} Column;

// An array that the caller has given for an output.
typedef struct {
  Bytes output;  // its name
  Bytes memory;
} Destination;

enum Form { ROWS, COLUMNS, TEXT };

typedef struct {
  int form;
  Cells cells;
  int64_t context;  // the index of the cell that holds the context, or -1

  int64_t rows_cell;  // ROWS: the index of the list of rows
  int64_t rows;       // COLUMNS
  Column *columns;    // COLUMNS
  size_t column_count;
  Bytes text;  // TEXT

  Destination *into;
  size_t into_count;

  int (*interrupted)(void);  // asked now and then in a long call; it may be NULL
} Batch;

enum Status { DONE, FAILED, INTERRUPTED };

// All the memory of a result comes from malloc, and is the caller's to free.
typedef struct {
  int status;
  int64_t number;  // the rows of a batch, or the handle of a new object
  Bytes reply;     // JSON: the reply, or the failure
  Bytes layout;    // JSON, if the session's buffers have been rearranged
  Bytes *buffers;  // One that was written to a destination has its size, and no data.
  size_t buffer_count;
} Result;

#endif
