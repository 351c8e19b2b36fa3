int origins[20] = {2};

static inline __attribute__((always_inline)) int cube(int x) { return x * x * x + origins[x]; }

int scale(int x);

int offset(int x) { return scale(cube(x)) * scale(x - 3); }
