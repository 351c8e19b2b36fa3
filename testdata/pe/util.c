// The C part of the library.
extern volatile int sink;

static const unsigned char weights[256] = {1, 2, 3, 5, 8, 13};

static inline __attribute__((always_inline)) int mix(int sum, char c) {
  sink = sum;
  return sum * 31 + weights[(unsigned char)c];
}

int checksum(const char *text) {
  int sum = 0;
  while (*text)
    sum = mix(sum, *text++);
  return sum;
}

void *__stdcall __delayLoadHelper2(void *descriptor, void **slot) { return *slot = descriptor; }
