/* One program for every format. Each level is inlined into the one above it. */
#include "inline.h"

volatile unsigned sink;
const unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

INLINE void stir(unsigned x) {
  emit(x * 31);
  sink = primes[x & 7];
}

INLINE void blend(unsigned x) {
  stir(x + sink);
  emit(sink ^ 0x55);
}

__attribute__((noinline)) void run(unsigned x) {
  blend(x);
  sink = 9;
  stir(sink);
}

int start(void) {
  run(sink);
  emit(sink + 1);
  return 0;
}
