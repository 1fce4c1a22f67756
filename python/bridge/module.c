// The module's functions. skewless/_bridge.pyi says what each takes and gives.
#include "bridge.h"

#include <dlfcn.h>
#include <pthread.h>

// The exports of the Go library. They are looked up, and not linked, so that a forked process can load it anew.
static struct {
  int (*main)(Bytes arguments);
  uintptr_t (*engine)(void);
  void (*free)(uintptr_t handle);
  void (*call)(uintptr_t handle, Bytes request, Bytes payload, Result *result);
  void (*run)(uintptr_t handle, Batch *batch, Result *result);
} library;

static unsigned long main_thread;
static PyObject *error_of;  // Python's function that makes an exception of a failure's JSON

// Some servers, such as uWSGI, fork without telling Python. So forks are counted here.
static long forks;

static void count_fork(void) { forks++; }

static PyObject *generation(PyObject *module, PyObject *unused) { return PyLong_FromLong(forks); }

static PyObject *load(PyObject *module, PyObject *args) {
  const char *path;
  PyObject *explain, *make_error;
  if (!PyArg_ParseTuple(args, "ykOO", &path, &main_thread, &explain, &make_error)) return NULL;
  void *loaded = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (loaded == NULL) return PyErr_Format(PyExc_ImportError, "%s", dlerror());
  library.main = dlsym(loaded, "skewless_main");
  library.engine = dlsym(loaded, "skewless_engine");
  library.free = dlsym(loaded, "skewless_free");
  library.call = dlsym(loaded, "skewless_call");
  library.run = dlsym(loaded, "skewless_run");
  release_memory = dlsym(loaded, "skewless_release");
  explain_value = Py_NewRef(explain);
  error_of = Py_NewRef(make_error);
  return Py_NewRef(Py_None);
}

static PyObject *bytes_or_none(Bytes bytes) {
  return bytes.size == 0 ? Py_NewRef(Py_None) : PyBytes_FromStringAndSize(bytes.data, bytes.size);
}

static int set_item(PyObject *tuple, Py_ssize_t index, PyObject *item) {
  return item == NULL ? -1 : PyTuple_SetItem(tuple, index, item);
}

static PyObject *buffers_of(Result *result) {
  PyObject *buffers = PyTuple_New(result->buffer_count);
  for (size_t i = 0; buffers != NULL && i < result->buffer_count; i++) {
    Bytes *bytes = &result->buffers[i];
    int is_in_destination = bytes->data == NULL && bytes->size > 0;
    if (set_item(buffers, i, is_in_destination ? PyLong_FromSize_t(bytes->size) : take_memory(bytes)) < 0) {
      Py_CLEAR(buffers);
    }
  }
  return buffers;
}

static PyObject *answer_of(Result *result) {
  PyObject *answer = PyTuple_New(4);
  if (answer == NULL) return NULL;
  if (set_item(answer, 0, PyLong_FromLongLong(result->number)) < 0 ||
      set_item(answer, 1, bytes_or_none(result->reply)) < 0 || set_item(answer, 2, bytes_or_none(result->layout)) < 0 ||
      set_item(answer, 3, buffers_of(result)) < 0) {
    Py_CLEAR(answer);
  }
  return answer;
}

static void raise_failure(Bytes failure) {
  PyObject *error = PyObject_CallFunction(error_of, "y#", failure.data, (Py_ssize_t)failure.size);
  if (error == NULL) return;
  PyErr_SetObject((PyObject *)Py_TYPE(error), error);
  Py_DECREF(error);
}

// Returns a result as a tuple, or raises its failure. It frees the result either way.
static PyObject *deliver(Result *result) {
  PyObject *answer = NULL;
  if (result->status == DONE) answer = answer_of(result);
  if (result->status == FAILED) raise_failure(result->reply);
  for (size_t i = 0; i < result->buffer_count; i++) free(result->buffers[i].data);
  free(result->buffers);
  free(result->reply.data);
  free(result->layout.data);
  return answer;
}

static PyObject *run_main(PyObject *module, PyObject *args) {
  Bytes arguments;
  if (!PyArg_ParseTuple(args, "y#", &arguments.data, &arguments.size)) return NULL;
  PyThreadState *thread = PyEval_SaveThread();
  int status = library.main(arguments);
  PyEval_RestoreThread(thread);
  return PyLong_FromLong(status);
}

static PyObject *new_engine(PyObject *module, PyObject *unused) { return PyLong_FromSize_t(library.engine()); }

static PyObject *free_handle(PyObject *module, PyObject *handle) {
  library.free(PyLong_AsSize_t(handle));
  return Py_NewRef(Py_None);
}

static PyObject *call(PyObject *module, PyObject *args) {
  Py_ssize_t handle;
  Bytes request, payload;
  if (!PyArg_ParseTuple(args, "ns#y#", &handle, &request.data, &request.size, &payload.data, &payload.size)) {
    return NULL;
  }
  Result result = {0};
  PyThreadState *thread = PyEval_SaveThread();
  library.call(handle, request, payload, &result);
  PyEval_RestoreThread(thread);
  return deliver(&result);
}

// Runs Python's signal handlers. The exception of one, such as KeyboardInterrupt, stays set until the call returns.
static int interrupted(void) {
  PyGILState_STATE state = PyGILState_Ensure();
  int raised = PyErr_CheckSignals() < 0;
  PyGILState_Release(state);
  return raised;
}

// A column is a field of the table by its number, an Arrow of its own, or a list.
static int read_column(CellWriter *writer, PyObject *table, PyObject *given, Column *column) {
  if (PyLong_CheckExact(given)) return arrow_column(table, PyLong_AsLong(given), column);
  if (!PyList_Check(given)) return arrow_column(given, -1, column);
  *column = (Column){.cell = write_cell(writer, given)};
  return column->cell < 0 ? -1 : 0;
}

static int read_columns(CellWriter *writer, PyObject *data, Batch *batch) {
  PyObject *table, *columns;
  if (!PyArg_ParseTuple(data, "LOO!", &batch->rows, &table, &PyList_Type, &columns)) return -1;
  batch->column_count = PyList_Size(columns);
  batch->columns = malloc((batch->column_count + 1) * sizeof(Column));
  if (batch->columns == NULL) {
    PyErr_NoMemory();
    return -1;
  }
  for (size_t j = 0; j < batch->column_count; j++) {
    if (read_column(writer, table, PyList_GetItem(columns, j), &batch->columns[j]) < 0) return -1;
  }
  return 0;
}

static int read_batch(PyObject *data, PyObject *context, Batch *batch) {
  CellWriter writer = {.cells = &batch->cells};
  if (context != Py_None) {
    batch->context = write_cell(&writer, context);
    if (batch->context < 0) return -1;
  }
  if (PyList_Check(data)) {
    batch->form = ROWS;
    batch->rows_cell = write_cell(&writer, data);
    if (batch->rows_cell < 0) return -1;
  } else if (PyBytes_Check(data)) {
    batch->form = TEXT;
    batch->text = (Bytes){PyBytes_AsString(data), PyBytes_Size(data)};
  } else {
    batch->form = COLUMNS;
    if (read_columns(&writer, data, batch) < 0) return -1;
  }
  return finish_cells(&writer);
}

// The list keeps the names and the arrays alive until the call returns.
static int read_into(PyObject *into, Batch *batch) {
  if (into == Py_None) return 0;
  Py_ssize_t count = PyList_Size(into);
  if (count < 0) return -1;
  batch->into = calloc(count + 1, sizeof(Destination));
  if (batch->into == NULL) {
    PyErr_NoMemory();
    return -1;
  }
  batch->into_count = count;
  for (Py_ssize_t i = 0; i < count; i++) {
    Destination *given = &batch->into[i];
    Py_buffer array;
    if (!PyArg_ParseTuple(PyList_GetItem(into, i), "s#w*", &given->output.data, &given->output.size, &array)) return -1;
    given->memory = (Bytes){array.buf, array.len};
    PyBuffer_Release(&array);
  }
  return 0;
}

// run(session, data, context, into)
static PyObject *run(PyObject *module, PyObject *const *args, Py_ssize_t count) {
  if (count != 4) return PyErr_Format(PyExc_TypeError, "run takes 4 arguments");
  uintptr_t session = PyLong_AsSize_t(args[0]);
  // Python handles signals on its main thread only.
  Batch batch = {.context = -1, .interrupted = PyThread_get_thread_ident() == main_thread ? interrupted : NULL};
  PyObject *answer = NULL;
  if (read_batch(args[1], args[2], &batch) == 0 && read_into(args[3], &batch) == 0) {
    Result result = {0};
    PyThreadState *thread = PyEval_SaveThread();
    library.run(session, &batch, &result);
    PyEval_RestoreThread(thread);
    answer = deliver(&result);
  }
  free_cells(&batch.cells);
  free(batch.columns);
  free(batch.into);
  return answer;
}

static PyMethodDef functions[] = {
    {"generation", generation, METH_NOARGS, NULL},
    {"load", load, METH_VARARGS, NULL},
    {"main", run_main, METH_VARARGS, NULL},
    {"new_engine", new_engine, METH_NOARGS, NULL},
    {"free", free_handle, METH_O, NULL},
    {"call", call, METH_VARARGS, NULL},
    {"run", (PyCFunction)(void *)run, METH_FASTCALL, NULL},
    {"from_stream", arrow_from_stream, METH_O, NULL},
    {"from_array", arrow_from_array, METH_VARARGS, NULL},
    {"from_buffers", arrow_from_buffers, METH_VARARGS, NULL},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "skewless._bridge", .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__bridge(void) {
  arrow_type = (PyTypeObject *)PyType_FromSpec(&arrow_spec);
  if (arrow_type == NULL) return NULL;
  memory_type = (PyTypeObject *)PyType_FromSpec(&memory_spec);
  if (memory_type == NULL) return NULL;
  if (pthread_atfork(NULL, NULL, count_fork) != 0) return PyErr_NoMemory();
  return PyModule_Create(&definition);
}
