// Exception tables, a vtable and type info.
void risky(int);

namespace zoo {
struct Animal {
  virtual int legs() const;
};
int Animal::legs() const { return 4; }
}

int careful(int n) {
  try { risky(n); } catch (int code) { return code; }
  return 0;
}

int wary(int n) {
  try { risky(n); risky(n + 1); } catch (const zoo::Animal &a) { return a.legs(); } catch (...) { return -1; }
  return 0;
}
