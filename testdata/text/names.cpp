// Each kind of name starts with a row of x's, over which a test writes what a compiler would not accept.
#line 1 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx1/xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx2/h.h"
#define NAME(end) xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx##end
#define TEXT "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"

__attribute__((section(TEXT "section"))) volatile int NAME(variable) = 1;

namespace NAME(scope) {
template <int N> __attribute__((noinline)) int NAME(generic)() { return N * NAME(variable); }
__attribute__((always_inline)) inline int NAME(inlined)() { return NAME(variable) + NAME(generic)<3>() + NAME(generic)<5>(); }
}

extern "C" const char *NAME(function)() { return NAME(scope)::NAME(inlined)() ? TEXT "literal" : nullptr; }
extern "C" const char *NAME(other)() __attribute__((alias(TEXT "function")));
