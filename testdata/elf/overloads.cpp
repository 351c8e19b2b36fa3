// GCC gives no linkage name to most of these, so their names are built from the types.
volatile long sink;

namespace geo {
struct Point { long x, y; };
typedef unsigned long Count;

namespace {
[[gnu::always_inline]] inline void put(int v) { sink = v; }
[[gnu::always_inline]] inline void put(const Point& p) { sink = p.x * p.y; }
[[gnu::always_inline]] inline void put(const char* text, Count n) { sink = text[n]; }

struct Meter {
  long base;
  [[gnu::always_inline]] long read() const { return sink + base; }
  [[gnu::always_inline]] long read() { return base += sink; }
};

[[gnu::noinline]] void shared(short v) { sink = v * 3; }
}  // namespace

template <typename T> [[gnu::noinline]] T twice(T v) { sink = 2; return v + v; }

[[gnu::noinline]] void draw(int v) { put(v); shared(sink); sink = twice(v); }

[[gnu::noinline]] void draw(const Point& p, const char* label) {
  put(p);
  put(label, sink);
  Meter meter{sink};
  sink = meter.read();
  sink = static_cast<const Meter&>(meter).read();
  auto scale = [&](long by) __attribute__((always_inline)) { sink = sink * by; };
  scale(twice(p.x));
}
}  // namespace geo

extern "C" void _start() {
  for (;;) {
    geo::draw(sink);
    geo::draw({sink, sink}, "label");
  }
}
