// The extension module skewless._bridge. It lends Python's memory to the Go library, and decides nothing.
#ifndef BRIDGE_H
#define BRIDGE_H

// Only the stable ABI is used, so that one build serves Python 3.10 and all later ones.
// Its buffer protocol is the same in 3.10, whose headers do not yet count it as stable.
#include <patchlevel.h>
#if PY_VERSION_HEX >= 0x030B0000
#define Py_LIMITED_API 0x030B0000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdlib.h>
#include <string.h>

#include "../library/skewless.h"

// A function that returns an int or an index gives -1 after it has set an exception.

// cells.c: Python's objects as cells.

// Values that are nested more deeply are not read, since each level takes some of the stack.
#define DEEPEST 64

typedef struct {
  Cells *cells;
  size_t capacity;
  size_t text_capacity;
  PyObject *ancestors[DEEPEST];
  int depth;
} CellWriter;

// Python's function that explains a value of any other type than JSON's.
extern PyObject *explain_value;

// Appends a value, and returns the index of its cell.
int64_t write_cell(CellWriter *writer, PyObject *value);
int finish_cells(CellWriter *writer);
void free_cells(Cells *cells);

// arrow.c: the class Arrow, which owns the arrays of one table or column.

extern PyType_Spec arrow_spec;
extern PyTypeObject *arrow_type;

PyObject *arrow_from_stream(PyObject *module, PyObject *capsule);
PyObject *arrow_from_array(PyObject *module, PyObject *args);
PyObject *arrow_from_buffers(PyObject *module, PyObject *args);
int arrow_column(PyObject *arrow, int64_t field, Column *column);

// memory.c: the class Memory, which owns one buffer of a result.

extern PyType_Spec memory_spec;
extern PyTypeObject *memory_type;

// The library's function that frees a result.
extern void (*release_memory)(void *data, size_t size);

// Takes over the bytes, and leaves them empty.
PyObject *take_memory(Bytes *bytes);

// Frees an instance of one of this module's classes.
void free_object(PyObject *self);

#endif
