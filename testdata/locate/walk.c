#include "steps.h"

void leap(struct walker *w);

static __attribute__((noinline)) void walk(struct walker *w) {
  step(w, STRIDE);
  w->longest_step = STRIDE;
}

int start(void) {
  struct walker w;
  walk(&w);
  leap(&w);
  return w.position;
}
