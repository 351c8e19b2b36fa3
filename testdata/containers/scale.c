/* Has an inlined call, a call between functions, a pointer in data and an export. */
int weights[100] = {1};
int *heaviest = &weights[7];

static inline __attribute__((always_inline)) int square(int x) { return x * x + weights[x]; }

__attribute__((noinline)) int scale(int x) { return square(x) + 1; }

int offset(int x);

int convert(int x) { return scale(x) * scale(x + 1) + offset(x); }
