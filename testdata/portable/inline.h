#define INLINE static inline __attribute__((always_inline))

extern volatile unsigned sink;

INLINE void emit(unsigned x) {
  sink = x;
  sink = sink + 3;
}
