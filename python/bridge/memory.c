#include "bridge.h"

typedef struct {
  PyObject_HEAD
  Bytes bytes;
} Memory;

PyTypeObject *memory_type;
void (*release_memory)(void *data, size_t size);

PyObject *take_memory(Bytes *bytes) {
  Memory *self = (Memory *)PyType_GenericAlloc(memory_type, 0);
  if (self != NULL) {
    self->bytes = *bytes;
    *bytes = (Bytes){0};
  }
  return (PyObject *)self;
}

static int memory_buffer(PyObject *self, Py_buffer *view, int flags) {
  static uint64_t nothing;  // NumPy takes NULL as a wish that it allocate
  Bytes bytes = ((Memory *)self)->bytes;
  return PyBuffer_FillInfo(view, self, bytes.data ? bytes.data : (char *)&nothing, bytes.size, 0, flags);
}

void free_object(PyObject *self) {
  PyObject *type = (PyObject *)Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(type);
}

static void memory_free(PyObject *self) {
  Bytes bytes = ((Memory *)self)->bytes;
  release_memory(bytes.data, bytes.size);
  free_object(self);
}

PyType_Spec memory_spec = {
    .name = "skewless._bridge.Memory",
    .basicsize = sizeof(Memory),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_bf_getbuffer, memory_buffer}, {Py_tp_dealloc, memory_free}, {0, NULL}},
};
