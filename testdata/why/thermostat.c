// Firmware for a Cortex-M. With -DFLOAT, one line formats a double, which links much of newlib.
#include <stdio.h>

volatile int sensor;
char display[32];

__attribute__((noinline)) static void show_temp(int tenths) {
  display[0] = (char)('0' + tenths / 10 % 10);
}

__attribute__((noinline)) static void log_temp(int tenths) {
  sensor = tenths;
#ifdef FLOAT
  printf("%f degrees\n", tenths / 10.0);
#endif
}

__attribute__((noinline)) static void poll_sensor(void) {
  show_temp(sensor);
  log_temp(sensor);
}

int main(void) {
  for (;;) poll_sensor();
}
