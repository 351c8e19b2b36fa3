// Stands in for the C library where the linker has none.
int puts(const char *s) { return *s; }
int putchar(int c) { return c + 1; }
int _fltused;
