/* Has a TLS callback, and a function with an exception handler. */
int state;

void on_thread(void *module, unsigned long reason, void *reserved) { state = reason; }

static void (*const callbacks[])(void *, unsigned long, void *) = {on_thread, 0};
static char block[8];
static unsigned index;
const struct { void *start, *end, *index; const void *callbacks; unsigned zeros, flags; } _tls_used = {block, block + 8, &index, callbacks};

int __C_specific_handler(void) { return 2; }

int start(void (*risky)(void)) {
  __try { risky(); } __except (1) { return 1; }
  return 0;
}
