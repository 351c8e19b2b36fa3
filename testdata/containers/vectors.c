/* Has a Cortex-M vector table at the start of .text. */
volatile int ticks;

void reset(void) { for (;;) ticks = 0; }
void tick(void) { ticks++; }

__attribute__((section(".text.0"))) void (*const vectors[16])(void) = {(void (*)(void))0x20001000, reset, [15] = tick};
