// Shared by two programs, so that dwz has something to move.
struct walker {
  volatile int position, steps, longest_step, shortest_step;
  const char *volatile name;
};

static inline __attribute__((always_inline)) void count(struct walker *w) {
  w->steps++;
}

static inline __attribute__((always_inline)) void step(struct walker *w, int length) {
  w->position += length;
  count(w);
}
