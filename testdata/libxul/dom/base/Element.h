#pragma once

namespace mozilla::dom {

struct Element {
  unsigned Focus(const char* reason);
  unsigned Reflow(unsigned width);
  bool operator<(const Element& other) const;
  unsigned flags;
};

}  // namespace mozilla::dom
