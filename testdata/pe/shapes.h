// Functions that are always inlined, so that each build has the same stacks.
#pragma once

#define INLINE inline __attribute__((always_inline))

extern "C" volatile int sink;

namespace geo {

INLINE int square(int x) {
  sink = x;
  return x * x;
}

INLINE int square(const short *x) {
  sink = *x + 1;
  return *x * *x;
}

struct Point {
  int x, y;
  INLINE int norm() const {
    int a = square(x);
    int b = square(y);
    return a + b;
  }
  int scale(int by);
  int scale(const Point &by, unsigned long long limit) const;
};

} // namespace geo
