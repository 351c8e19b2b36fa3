// What the units need in order to link. The result is measured, never run.
#include "base.h"

static volatile Size sink;

void* Allocate(Size bytes) { return reinterpret_cast<void*>(sink += bytes); }
void Free(void* block) { sink = reinterpret_cast<Size>(block); }
void Crash(unsigned reason) {
  sink = reason;
  __builtin_trap();
}
void Log(const char* message, long long value) { sink = *message + value; }

extern "C" void* memset(void* to, int value, Size bytes) {
  while (bytes--) static_cast<volatile char*>(to)[bytes] = value;
  return to;
}

extern "C" void* memcpy(void* to, const void* from, Size bytes) {
  while (bytes--) static_cast<volatile char*>(to)[bytes] = static_cast<const char*>(from)[bytes];
  return to;
}
