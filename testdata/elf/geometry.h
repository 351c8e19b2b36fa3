// Tests know the line numbers in this file.
extern volatile int sink;

static inline __attribute__((always_inline)) int square(int x) {
  sink = x;
  return x * x;
}

static inline __attribute__((always_inline)) int area(int radius) {
  sink = radius + 1;
  return 3 * square(radius);
}

int measure(int radius);
int report(int size);
