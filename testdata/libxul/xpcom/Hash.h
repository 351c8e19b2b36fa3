#pragma once

namespace mozilla {

inline __attribute__((always_inline)) unsigned Mix(unsigned hash, unsigned value) {
  hash ^= value * 0x9e3779b9u;
  return hash << 5 | hash >> 27;
}

// Each file that uses this gets a copy of its own, under the same name.
static __attribute__((noinline, unused)) unsigned HashText(const char* text) {
  unsigned hash = SEED;
  while (*text) {
    hash = Mix(hash, *text++);
  }
  return hash;
}

template <typename T>
struct RefPtr {
  __attribute__((noinline)) T* Forget() {
    T* taken = raw;
    raw = nullptr;
    return taken;
  }
  T* raw;
};

}  // namespace mozilla
