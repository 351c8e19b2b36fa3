// Tests know the line numbers in this file.
#include "geometry.h"

volatile int sink;
const char table[1000] = {1, 2, 3};
char buffer[4096];

#ifdef THREADS
__thread int calls[5] = {1};
__thread int history[300];
#endif

static __attribute__((noinline)) void init(int n) { buffer[n] = table[n]; }

__attribute__((noinline)) int measure(int radius) {
  init(sink);
#ifdef THREADS
  history[calls[sink]++] = radius;
#endif
  return area(radius) + 7;
}

// The linker discards this one. It is long, so that it would cover others.
int discarded(int radius) {
  return area(radius) + area(radius + 1) + area(radius + 2) + area(radius + 3) + area(radius + 4);
}

void _start(void) {
  for (;;) sink = report(measure(sink));
}
