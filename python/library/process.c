// What Go cannot ask of the process by itself.
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

// For a large result, getting fresh pages takes about as long as computing what goes into them. So the memory of the
// last one that was dropped is kept for the next, unless it is too large to hold on to. It starts with its size.
static _Atomic(size_t *) spare;
static const size_t large = 4 << 20, largest_spare = 64 << 20;

// Unlike cgo's C.malloc, this returns NULL when memory runs out.
void *skewless_allocate(size_t size) {
  if (size < large) return malloc(size);
  size_t *kept = atomic_exchange(&spare, NULL);
  if (kept != NULL && size <= *kept && *kept <= 2 * size) return kept;
  free(kept);
  char *data = malloc(size);
#ifdef MADV_HUGEPAGE
  const size_t page = 4096;
  size_t skipped = page - (size_t)data % page;
  if (data != NULL) madvise(data + skipped, size - skipped, MADV_HUGEPAGE);
#endif
  return data;
}

void skewless_release(void *data, size_t size) {
  if (size >= large && size <= largest_spare) {
    *(size_t *)data = size;
    data = atomic_exchange(&spare, data);
  }
  free(data);
}

int skewless_ask(int (*question)(void)) { return question(); }
