// Near misses: names that end in "dom".
namespace mozilla::random {

unsigned Next(unsigned state) { return state * 1664525u + 1013904223u; }

}  // namespace mozilla::random

extern "C" unsigned freedom(unsigned degrees) { return degrees * degrees - 1; }
