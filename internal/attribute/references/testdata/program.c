// This program uses much of the C library, which is linked statically and is what the test examines.
#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

static int compare(const void *a, const void *b) { return strcoll(*(char *const *)a, *(char *const *)b); }

static const struct {
  const char *name;
  double (*function)(double);
} functions[] = {{"sin", sin}, {"tan", tan}, {"exp", exp}, {"log", log}, {"erf", erf}, {"lgamma", lgamma}, {"j0", j0}, {"asinh", asinh}};

int main(int argc, char **argv) {
  char text[200];
  wchar_t wide[200];
  double x = strtod(argv[0], NULL);
  long long n = strtoll(argv[1], NULL, 0);
  time_t now = n;
  setlocale(LC_ALL, argv[2]);
  qsort(argv, argc, sizeof *argv, compare);
  sscanf(argv[3], "%lf %lld %s", &x, &n, text);
  strftime(text, sizeof text, argv[4], localtime(&now));
  swprintf(wide, 200, L"%s %f", text, pow(x, n));
  char *copy = realloc(strdup(text), wcstombs(text, wide, sizeof text) + mktime(gmtime(&now)));
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    if (strstr(copy, functions[i].name) && isalpha(*copy)) {
      snprintf(text, sizeof text, "%s: %g %s %lld\n", functions[i].name, functions[i].function(x), strerror(argc), n / argc);
    }
  }
  return text[0];
}
