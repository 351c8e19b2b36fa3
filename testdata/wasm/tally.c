/* Has an import, exports, a function table and two kinds of data. */
__attribute__((import_module("host"), import_name("print"))) void print(const char *);

const int squares[16] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};
int totals[4] = {1, 2, 3, 4};

static inline __attribute__((always_inline)) int square(int i) { return squares[i & 15]; }

static int add(int i) { return totals[i & 3] += square(i); }
static int subtract(int i) { return totals[i & 3] -= square(i + 1); }

int (*volatile steps[2])(int) = {add, subtract};

__attribute__((export_name("tally"))) int tally(int i) {
  static volatile int calls[32]; /* starts as zero, so it is in no segment */
  calls[i & 15]++;
  print("counting the squares");
  return steps[i & 1](i);
}

int unused(int i) { return square(i) * 77; }
