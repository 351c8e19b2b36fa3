// Compiled twice, with NAME set, so that each object file has its own copy of a table without a name.
int NAME(int i) {
#define ROW(n) n * 7919, n * n, n + 1000, n ^ 0x5555
#define ROWS(n) ROW(n), ROW((n + 1)), ROW((n + 2)), ROW((n + 3))
  static const int table[] = {ROWS(1), ROWS(5), ROWS(9), ROWS(13), ROWS(17), ROWS(21), ROWS(25), ROWS(29)};
  return table[i] + sizeof(__func__);
}
