// One program for all the linker scripts in this folder. Each keeps the special
// sections that its platform has, and the linker discards the others.
#define IN(name) __attribute__((section(name)))

volatile int *const port = (int *)0x40000000;
char name[13] = "board";
_Alignas(64) char samples[401];
const char table[75] = {1, 2, 3};

void reset(void);
IN(".vectors") void (*const vectors[19])(void) = {0, reset};
IN(".second_stage") const char second_stage[256] = {1};
IN(".ramfunc") int fast(int n) { return samples[n]++; }
IN(".tcm") int gains[30] = {1, 2};
IN(".bss_uninit") char reboot_log[50];
IN(".bss_dma") _Alignas(32) char dma[600];
IN(".settings") int settings[9] = {7};
IN(".overlay_small") int calibrate(int n) { return n * 3; }
IN(".overlay_large") int self_test(int n) { return n * n + table[n] + samples[n] / 5; }

__attribute__((constructor)) static void early(void) { *port = 1; }

void reset(void) {
  for (;;) *port = name[*port]++ + samples[*port]++ + table[*port];
}
