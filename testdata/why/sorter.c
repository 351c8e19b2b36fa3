// A WebAssembly program. With -DFLOAT, one call links wasi-libc's formatting code.
#include <stdio.h>
#include <stdlib.h>

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

__attribute__((noinline)) static int weight(const char *text) {
#ifdef FLOAT
  char digits[16];
  return snprintf(digits, sizeof digits, "%f", text[0] / 10.0);
#else
  return text[0];
#endif
}

int main(int argc, char **argv) {
  int weights[8] = {0};
  for (int i = 0; i < argc && i < 8; i++) weights[i] = weight(argv[i]);
  qsort(weights, 8, sizeof *weights, compare);
  puts(argv[0]);
  return weights[0];
}
