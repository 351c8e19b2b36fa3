// A library with something for each table of a PE file. It needs no SDK.
#include "shapes.h"

#define KEEP __attribute__((noinline))
#define EXPORT extern "C" __declspec(dllexport)

extern "C" {
__declspec(dllimport) unsigned __stdcall GetTickCount();
__declspec(dllimport) int by_ordinal(int);
__declspec(dllimport) int delayed(int);
int checksum(const char *text);
int undescribed(int);
volatile int sink;
}

namespace geo {

KEEP int Point::scale(int by) { return sink = norm() * by; }

KEEP int Point::scale(const Point &by, unsigned long long limit) const {
  short small = (short)limit;
  return by.norm() + square(&small);
}

Point corners[5] = {{1, 2}, {3, 4}};
Point origin = {7, 9};

} // namespace geo

namespace {

enum Mode { fast, slow };

KEEP int apply(int (*step)(int), const char *const *names, int (&grid)[2][3], Mode mode, int geo::Point::*member, ...) {
  static volatile short calls[6] = {1};
  calls[mode] = 2;
  return step(names[0][0] + grid[1][mode] + geo::origin.*member);
}

} // namespace

// The linker folds these two into one.
KEEP int twin_a(int x) { return x * 77 + sink; }
KEEP int twin_b(int x) { return x * 77 + sink; }

int (*steps[2])(int) = {twin_a, undescribed};
char arena[20000];
int grid[2][3];

EXPORT int run(int n, const char *const *names) {
  arena[n] = (char)GetTickCount();
  int total = geo::corners[n].scale(n) + geo::origin.scale(geo::corners[1], n);
  total += apply(steps[n], names, grid, Mode(n), n ? &geo::Point::x : &geo::Point::y, n);
  return total + twin_b(n) + checksum("a literal that only run uses") + by_ordinal(n) + delayed(arena[sink]);
}
