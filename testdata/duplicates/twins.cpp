// Template instances that are identical, and others that only look so. It needs no library,
// so the tests can compile it for any target.
#define KEEP __attribute__((noinline))

volatile int sink, source;
int counters[4];

KEEP void emit(int value) { sink = value; }
KEEP void emit_twice(int value) { sink = value, sink = value; }

template <int Tag> struct Node {
  Node *left, *right;
  int key;

  // These are identical for every tag. The first two are so only if each other is.
  KEEP int even(int depth) const { return depth ? left->odd(depth - 1) * 3 + key : source; }
  KEEP int odd(int depth) const { return depth ? right->even(depth - 1) * 5 - key : sink; }
  KEEP void dispatch() const {
    switch (key) {
    case 0: emit(source); break;
    case 1: emit_twice(source + 3); break;
    case 2: sink = source * 7; break;
    case 3: emit(sink ^ source); break;
    case 4: source = sink - 9; break;
    case 5: emit_twice(sink | 64); break;
    }
    sink = key;
  }

  // These differ only in an address: of a callee, of a variable, of an element.
  KEEP void report() const { (Tag % 2 ? emit : emit_twice)(key), sink = 1; }
  KEEP void remember() const { calls += key; }
  KEEP void count() const { counters[Tag % 4] += key * 11; }
  // This differs only in that the functions it calls do.
  KEEP void visit() const { report(), sink = even(key); }

  static int calls;
};
template <int Tag> int Node<Tag>::calls;

template <int Tag> void use() {
  auto *node = (Node<Tag> *)(__UINTPTR_TYPE__)source;
  node->dispatch(), node->remember(), node->count(), node->visit();
  if constexpr (Tag > 0) use<Tag - 1>();
}

extern "C" void _start() { use<7>(); }
