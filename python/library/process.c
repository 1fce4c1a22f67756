// The two things that Go cannot ask of the process by itself.
#include <stdlib.h>
#include <sys/mman.h>

// Unlike cgo's C.malloc, this returns NULL when memory runs out.
void *skewless_allocate(size_t size) {
  char *data = malloc(size);
#ifdef MADV_HUGEPAGE
  // The first touch of each small page would take longer than computing what goes into it.
  const size_t page = 4096, large = 4 << 20;
  if (data != NULL && size >= large) {
    size_t skipped = page - (size_t)data % page;
    madvise(data + skipped, size - skipped, MADV_HUGEPAGE);
  }
#endif
  return data;
}

int skewless_ask(int (*question)(void)) { return question(); }
