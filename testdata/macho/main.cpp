// Has a little of everything that a Mach-O linker makes tables for.
extern "C" int puts(const char *);
extern "C" int checksum(const char *);

namespace zoo {

struct Animal {
  virtual int legs() const;
};

int Animal::legs() const { return 4; }

thread_local int visits = 1;
int herd[64];
const char *names[] = {"aardvark", "capybara"};

struct Gate {
  ~Gate() { puts("the gate is shut"); }
};

static inline __attribute__((always_inline)) int count(const Animal &a, int i) {
  herd[i & 63] += a.legs();
  return herd[0] + visits++;
}

__attribute__((noinline)) int visit(const Animal &a, int i) {
  Gate gate;
  return count(a, i) + checksum(names[i & 1]);
}

int unused(int i) { return herd[i] * 77; }

} // namespace zoo

int main(int argc, char **) { return zoo::visit(zoo::Animal(), argc); }
