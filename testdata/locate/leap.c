#include "steps.h"

void leap(struct walker *w) {
  w->shortest_step = 0;
  step(w, 100);
}
