// Firmware with code at address 0, code and data that are copied to RAM, and two overlays.
#define IN(name) __attribute__((section(name), noinline, used))
#if COPY_CODE
#define COPIED(name) IN(name)
#else
#define COPIED(name) __attribute__((noinline))
#endif

volatile int *const port = (int *)0x40000000;
int pattern[12] = {1, 0, 1, 1, 0, 1, 1, 1};
int samples[100];
const short gamma_table[64] = {0, 1, 4, 9, 16, 25};

__attribute__((noinline)) void say(const char *text) {
  while (*text) *port = *text++;
}

// The linker discards this, and its debug info is left pointing at address 0.
int never_called(int n) { return n * n * n + samples[n] / 4 + pattern[n] * 77; }

COPIED(".ramfunc") int from_ram(int n) { return samples[n] += pattern[n & 7]; }

COPIED(".overlay_a") int calibrate(int n) { return gamma_table[n & 63] * 3 + n; }

COPIED(".overlay_b") int self_test(int n) {
  for (int i = 0; i < n; i++) *port = samples[i] ^ i;
  say("self test passed");
  return n;
}

IN(".boot") void reset(void) {
  say("blink is starting");
  for (;;) *port = from_ram(*port) + calibrate(*port) + self_test(*port);
}
