// An AVR program that uses every kind of memory.
#include <avr/eeprom.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/signature.h>

FUSES = {.low = 0xff, .high = 0xde, .extended = 0xfd};
LOCKBITS = LB_MODE_1;
uint8_t EEMEM calibration[300] = {1};
const char banner[] PROGMEM = "in flash";
char greeting[11] = "in both";
char buffer[100];
char resets __attribute__((section(".noinit")));

int main(void) {
  for (;;) PORTB = buffer[PORTB]++ + greeting[resets++] + pgm_read_byte(&banner[PORTB]) + eeprom_read_byte(&calibration[PORTB]);
}
