#include "bridge.h"

// The structs of the Arrow C data and stream interfaces, whose layout their specification fixes.

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};

typedef struct {
  PyObject_HEAD
  struct ArrowSchema schema;
  struct ArrowArray *chunks;
  int64_t chunk_count;
  int64_t rows;

  // What an array points to if it was made of Python's buffers.
  PyObject *arguments;
  Py_buffer views[2];
  const void *buffers[2];
  struct ArrowSchema *child_schema;
  struct ArrowArray *child_array;
} Arrow;

PyTypeObject *arrow_type;

static void arrow_free(PyObject *object) {
  Arrow *self = (Arrow *)object;
  // A producer's release may run Python code, which must not see an exception that is on its way.
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  for (int64_t i = 0; i < self->chunk_count; i++) {
    if (self->chunks[i].release != NULL) self->chunks[i].release(&self->chunks[i]);
  }
  if (self->schema.release != NULL) self->schema.release(&self->schema);
  PyErr_Restore(type, value, traceback);
  free(self->chunks);
  PyBuffer_Release(&self->views[0]);
  PyBuffer_Release(&self->views[1]);
  Py_XDECREF(self->arguments);
  free_object(object);
}

// Takes over an array.
static int add_chunk(Arrow *self, struct ArrowArray *chunk) {
  struct ArrowArray *chunks = realloc(self->chunks, (self->chunk_count + 1) * sizeof *chunk);
  if (chunks == NULL) {
    if (chunk->release != NULL) chunk->release(chunk);
    PyErr_NoMemory();
    return -1;
  }
  self->chunks = chunks;
  chunks[self->chunk_count++] = *chunk;
  self->rows += chunk->length;
  chunk->release = NULL;
  return 0;
}

static int stream_failed(struct ArrowArrayStream *stream) {
  const char *cause = stream->get_last_error(stream);
  PyErr_Format(PyExc_BufferError, "the Arrow stream failed: %s", cause ? cause : "it gives no cause");
  return -1;
}

static int read_stream(Arrow *self, struct ArrowArrayStream *stream) {
  if (stream->get_schema(stream, &self->schema) != 0) return stream_failed(stream);
  for (;;) {
    struct ArrowArray chunk = {0};
    // The producer may be running a query, on threads that need the global lock.
    PyThreadState *thread = PyEval_SaveThread();
    int failed = stream->get_next(stream, &chunk);
    PyEval_RestoreThread(thread);
    if (failed) return stream_failed(stream);
    if (chunk.release == NULL) return 0;
    if (add_chunk(self, &chunk) < 0 || PyErr_CheckSignals() < 0) return -1;
  }
}

static PyObject *already_read(void) {
  PyErr_SetString(PyExc_BufferError, "the Arrow data has already been read");
  return NULL;
}

PyObject *arrow_from_stream(PyObject *module, PyObject *capsule) {
  struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
  if (stream == NULL) return NULL;
  if (stream->release == NULL) return already_read();
  PyObject *self = PyType_GenericAlloc(arrow_type, 0);
  if (self != NULL && read_stream((Arrow *)self, stream) < 0) Py_CLEAR(self);
  return self;
}

PyObject *arrow_from_array(PyObject *module, PyObject *args) {
  PyObject *schema_capsule, *array_capsule;
  if (!PyArg_ParseTuple(args, "OO", &schema_capsule, &array_capsule)) return NULL;
  struct ArrowSchema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
  if (schema == NULL) return NULL;
  struct ArrowArray *array = PyCapsule_GetPointer(array_capsule, "arrow_array");
  if (array == NULL) return NULL;
  if (schema->release == NULL || array->release == NULL) return already_read();
  Arrow *self = (Arrow *)PyType_GenericAlloc(arrow_type, 0);
  if (self == NULL) return NULL;
  self->schema = *schema;
  schema->release = NULL;
  if (add_chunk(self, array) < 0) Py_CLEAR(self);
  return (PyObject *)self;
}

static int hold_buffer(Arrow *self, int index, PyObject *buffer) {
  if (buffer == Py_None) return 0;
  if (PyObject_GetBuffer(buffer, &self->views[index], PyBUF_SIMPLE) < 0) return -1;
  self->buffers[index] = self->views[index].buf;
  return 0;
}

// from_buffers(format, rows, validity, values): the values are a buffer or, for a list of fixed size, an Arrow.
PyObject *arrow_from_buffers(PyObject *module, PyObject *args) {
  const char *format;
  Py_ssize_t rows;
  PyObject *validity, *values;
  if (!PyArg_ParseTuple(args, "snOO", &format, &rows, &validity, &values)) return NULL;
  Arrow *self = (Arrow *)PyType_GenericAlloc(arrow_type, 0);
  if (self == NULL) return NULL;
  self->arguments = Py_NewRef(args);
  self->schema.format = format;
  struct ArrowArray array = {.length = rows, .null_count = -1, .n_buffers = 2, .buffers = self->buffers};
  if (Py_TYPE(values) == arrow_type) {
    self->child_schema = &((Arrow *)values)->schema;
    self->child_array = ((Arrow *)values)->chunks;
    self->schema.children = &self->child_schema;
    self->schema.n_children = 1;
    array.children = &self->child_array;
    array.n_children = 1;
    values = Py_None;
  }
  if (hold_buffer(self, 0, validity) < 0 || hold_buffer(self, 1, values) < 0 || add_chunk(self, &array) < 0) {
    Py_CLEAR(self);
  }
  return (PyObject *)self;
}

int arrow_column(PyObject *arrow, int64_t field, Column *column) {
  if (Py_TYPE(arrow) != arrow_type) {
    PyErr_SetString(PyExc_TypeError, "expected an Arrow");
    return -1;
  }
  Arrow *self = (Arrow *)arrow;
  *column = (Column){.schema = &self->schema, .chunks = self->chunks, .chunk_count = self->chunk_count, .field = field};
  return 0;
}

static const char *name_of(struct ArrowSchema *field) { return field->name != NULL ? field->name : ""; }

static const char *format_of(struct ArrowSchema *field) { return field->format; }

// Joins a text of each field into one string, which is quick to compare with the last batch's.
static PyObject *join_fields(PyObject *self, const char *(*text_of)(struct ArrowSchema *)) {
  struct ArrowSchema *schema = &((Arrow *)self)->schema;
  if (strcmp(schema->format, "+s") != 0) return Py_NewRef(Py_None);
  size_t size = 0;
  for (int64_t j = 0; j < schema->n_children; j++) size += strlen(text_of(schema->children[j])) + 1;
  PyObject *joined = PyBytes_FromStringAndSize(NULL, size);
  if (joined == NULL) return NULL;
  char *end = PyBytes_AsString(joined);
  for (int64_t j = 0; j < schema->n_children; j++) end = stpcpy(end, text_of(schema->children[j])) + 1;
  return joined;
}

static PyObject *arrow_names(PyObject *self, PyObject *unused) { return join_fields(self, name_of); }

static PyObject *arrow_formats(PyObject *self, PyObject *unused) { return join_fields(self, format_of); }

static Py_ssize_t arrow_length(PyObject *self) { return ((Arrow *)self)->rows; }

static PyMethodDef arrow_methods[] = {
    {"names", arrow_names, METH_NOARGS, NULL},
    {"formats", arrow_formats, METH_NOARGS, NULL},
    {NULL},
};

PyType_Spec arrow_spec = {
    .name = "skewless._bridge.Arrow",
    .basicsize = sizeof(Arrow),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_methods, arrow_methods},
                             {Py_sq_length, arrow_length},
                             {Py_tp_dealloc, arrow_free},
                             {0, NULL}},
};
