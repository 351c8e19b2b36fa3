// Tests know the line numbers in this file.
#include "geometry.h"

static __attribute__((noinline)) void init(int n) { sink = n * 11; }

static __attribute__((noinline, cold)) void complain(int size, int code) {
  sink = size;
  sink = code;
}

__attribute__((noinline)) int report(int size) {
  init(sink);
  if (size < 0) {
    complain(size, 3);
    complain(sink, 3);
    return sink * 13;
  }
  return square(size) + 1;
}
