// Has each kind of root, a pointer to an import, and a catch clause.
extern "C" {
void risky();
int state;

__attribute__((constructor)) static void prepare() { state = 1; }
#ifdef __ELF__
__attribute__((destructor)) static void finish() { state = 3; }
#endif

void (*hook)() = risky;

struct Failure { int code; };

__attribute__((visibility("default"))) int attempt() {
  try { hook(); } catch (Failure &) { return 1; }
  return 0;
}

int start() { return attempt(); }
}
