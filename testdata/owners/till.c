int puts(const char *);

const int till_rates[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};

int till(int n) { return puts("thank you for your custom") + till_rates[n & 15]; }
