// libxul::dom takes all that is defined here, for its folder.
#define SEED 17
#include "dom/base/Element.h"

#include "xpcom/Hash.h"

namespace mozilla::dom {

unsigned Element::Focus(const char* reason) {
  flags = Mix(flags, HashText(reason));
  return flags;
}

bool Element::operator<(const Element& other) const { return flags < other.flags; }

}  // namespace mozilla::dom

extern "C" int NS_CountNodes(const int* parents, int count) {
  int roots = 0;
  for (int i = 0; i < count; i++) {
    roots += parents[i] < 0;
  }
  return roots;
}
