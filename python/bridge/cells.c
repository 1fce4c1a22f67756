#include "bridge.h"

// The tags of core/batch.
enum { ABSENT, NULL_VALUE, FLOAT, SINGLE, STRING, INT, UINT, BOOL, TIME, FIELD, NUMERAL, LIST, OBJECT, OTHER };

// Kernels read strings as whole words, and so a little past the last.
#define SLACK 24
#define ITEMS_BETWEEN_SIGNALS 4096

PyObject *explain_value;

static int put_value(CellWriter *writer, size_t at, PyObject *value);

static int too_large(void) {
  PyErr_SetString(PyExc_OverflowError, "the batch's Python objects hold more than 2 GiB of text, or 2^31 values");
  return -1;
}

static int resize(void **memory, size_t size) {
  void *resized = realloc(*memory, size);
  if (resized == NULL) {
    PyErr_NoMemory();
    return -1;
  }
  *memory = resized;
  return 0;
}

// Makes room for more cells, and returns the index of the first.
static int64_t add_cells(CellWriter *writer, size_t count) {
  Cells *cells = writer->cells;
  size_t first = cells->count;
  if (first + count > writer->capacity) {
    if (first + count > INT32_MAX) return too_large();
    size_t capacity = 2 * first + count + 96;
    if (resize((void **)&cells->tags, capacity) < 0) return -1;
    if (resize((void **)&cells->bits, capacity * sizeof(uint64_t)) < 0) return -1;
    writer->capacity = capacity;
  }
  cells->count += count;
  return first;
}

static int add_text(CellWriter *writer, const char *data, size_t size) {
  Bytes *text = &writer->cells->text;
  if (text->size + size >= writer->text_capacity) {
    if (text->size + size > INT32_MAX) return too_large();
    size_t capacity = 2 * text->size + size + 768;
    if (resize((void **)&text->data, capacity) < 0) return -1;
    writer->text_capacity = capacity;
  }
  memcpy(text->data + text->size, data, size);
  text->size += size;
  return 0;
}

static int put(CellWriter *writer, size_t at, int tag, uint64_t bits) {
  writer->cells->tags[at] = tag;
  writer->cells->bits[at] = bits;
  return 0;
}

static int put_span(CellWriter *writer, size_t at, int tag, uint64_t start, uint64_t end) {
  return put(writer, at, tag, start | end << 32);
}

static int put_float(CellWriter *writer, size_t at, int tag, PyObject *value) {
  double number = PyFloat_AsDouble(value);
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return put(writer, at, tag, bits);
}

static int put_text(CellWriter *writer, size_t at, int tag, const char *data, size_t size) {
  size_t start = writer->cells->text.size;
  if (add_text(writer, data, size) < 0) return -1;
  return put_span(writer, at, tag, start, start + size);
}

// Python explains a value as (tag, payload): the payload is the cell's bits, its float or its bytes.
// With no tag, the payload is a plainer value that stands for it.
static int put_explained(CellWriter *writer, size_t at, PyObject *value) {
  PyObject *explanation = PyObject_CallFunctionObjArgs(explain_value, value, NULL);
  if (explanation == NULL) return -1;
  PyObject *tag = PyTuple_GetItem(explanation, 0);
  PyObject *payload = PyTuple_GetItem(explanation, 1);
  int status;
  if (tag == Py_None) {
    status = put_value(writer, at, payload);
  } else if (PyFloat_Check(payload)) {
    status = put_float(writer, at, PyLong_AsLong(tag), payload);
  } else if (PyBytes_Check(payload)) {
    status = put_text(writer, at, PyLong_AsLong(tag), PyBytes_AsString(payload), PyBytes_Size(payload));
  } else {
    status = put(writer, at, PyLong_AsLong(tag), PyLong_AsUnsignedLongLongMask(payload));
  }
  Py_DECREF(explanation);
  return status;
}

static int put_string(CellWriter *writer, size_t at, PyObject *value) {
  Py_ssize_t size;
  const char *data = PyUnicode_AsUTF8AndSize(value, &size);
  if (data != NULL) return put_text(writer, at, STRING, data, size);
  PyErr_Clear();  // it has half of a surrogate pair
  return put_explained(writer, at, value);
}

static int put_key(CellWriter *writer, size_t at, PyObject *key) {
  if (PyUnicode_CheckExact(key) || PyUnicode_Check(key)) return put_string(writer, at, key);
  PyObject *text = PyBytes_Check(key) ? PyUnicode_FromEncodedObject(key, "utf-8", "replace") : PyObject_Str(key);
  if (text == NULL) return -1;
  int status = put_string(writer, at, text);
  Py_DECREF(text);
  return status;
}

// Explaining a value runs Python code, which may change the container. So each item is held while it is read.
static int put_sequence(CellWriter *writer, size_t at, PyObject *sequence) {
  int is_list = PyList_Check(sequence);
  Py_ssize_t count = is_list ? PyList_Size(sequence) : PyTuple_Size(sequence);
  int64_t first = add_cells(writer, count);
  if (first < 0) return -1;
  for (Py_ssize_t i = 0; i < count; i++) {
    if ((i + 1) % ITEMS_BETWEEN_SIGNALS == 0 && PyErr_CheckSignals() < 0) return -1;
    PyObject *item = is_list ? PyList_GetItem(sequence, i) : PyTuple_GetItem(sequence, i);
    if (item == NULL) return -1;
    Py_INCREF(item);
    int status = put_value(writer, first + i, item);
    Py_DECREF(item);
    if (status < 0) return -1;
  }
  return put_span(writer, at, LIST, first, first + count);
}

static int put_dict(CellWriter *writer, size_t at, PyObject *dict) {
  size_t count = 2 * PyDict_Size(dict);
  int64_t first = add_cells(writer, count);
  if (first < 0) return -1;
  size_t written = 0;
  Py_ssize_t position = 0;
  PyObject *key, *value;
  while (written < count && PyDict_Next(dict, &position, &key, &value)) {
    Py_INCREF(key);
    Py_INCREF(value);
    int failed = put_key(writer, first + written, key) < 0 || put_value(writer, first + written + 1, value) < 0;
    Py_DECREF(key);
    Py_DECREF(value);
    if (failed) return -1;
    written += 2;
  }
  if (written < count) {
    PyErr_SetString(PyExc_RuntimeError, "a dictionary changed size while skewless was reading it");
    return -1;
  }
  return put_span(writer, at, OBJECT, first, first + count);
}

// Writes a value that holds others, or stands for another.
static int put_nested(CellWriter *writer, size_t at, PyObject *value) {
  static const char endless[] = "a value that holds itself, or is nested too deeply";
  int is_endless = writer->depth == DEEPEST;
  for (int i = 0; i < writer->depth; i++) is_endless |= writer->ancestors[i] == value;
  if (is_endless) return put_text(writer, at, OTHER, endless, sizeof endless - 1);

  writer->ancestors[writer->depth++] = value;
  int status;
  if (PyDict_Check(value)) {
    status = put_dict(writer, at, value);
  } else if (PyList_Check(value) || PyTuple_CheckExact(value)) {
    status = put_sequence(writer, at, value);
  } else {
    status = put_explained(writer, at, value);
  }
  writer->depth--;
  return status;
}

static int put_value(CellWriter *writer, size_t at, PyObject *value) {
  if (PyUnicode_CheckExact(value)) return put_string(writer, at, value);
  if (PyFloat_CheckExact(value)) return put_float(writer, at, FLOAT, value);
  if (value == Py_None) return put(writer, at, NULL_VALUE, 0);
  if (PyBool_Check(value)) return put(writer, at, BOOL, value == Py_True);
  if (PyLong_CheckExact(value)) {
    int overflow;
    long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (!overflow) return put(writer, at, INT, number);
  }
  return put_nested(writer, at, value);
}

int64_t write_cell(CellWriter *writer, PyObject *value) {
  int64_t at = add_cells(writer, 1);
  if (at < 0 || put_value(writer, at, value) < 0) return -1;
  return at;
}

int finish_cells(CellWriter *writer) {
  static const char slack[SLACK];
  return writer->cells->count == 0 ? 0 : add_text(writer, slack, SLACK);
}

void free_cells(Cells *cells) {
  free(cells->tags);
  free(cells->bits);
  free(cells->text.data);
}
