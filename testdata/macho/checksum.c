/* Is linked from a static library. */
static volatile unsigned seed = 17;
unsigned calls; /* a common symbol */

static inline __attribute__((always_inline)) unsigned fold(unsigned sum, char c) {
  return sum * 33 + (unsigned)c + seed;
}

static __attribute__((noinline)) unsigned finish(unsigned sum) { return sum ^ sum >> 7 ^ seed; }

int checksum(const char *s) {
  unsigned sum = 0;
  calls++;
  while (*s)
    sum = fold(sum, *s++);
  return (int)finish(sum) + 1;
}
