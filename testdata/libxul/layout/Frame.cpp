// libxul::dom takes Reflow, for its scope, and nothing else here.
#define SEED 0
#include "dom/base/Element.h"
#include "xpcom/Hash.h"

namespace mozilla {

unsigned dom::Element::Reflow(unsigned width) { return Mix(flags, width) % 1021; }

namespace layout {

// Both this and Forget name mozilla::dom, but only in brackets.
unsigned Paint(RefPtr<dom::Element>& element, const char* layer) {
  return element.Forget()->flags + HashText(layer);
}

}  // namespace layout
}  // namespace mozilla
