// A program whose every constant has a known user. See also till.c and vendor.c.
int puts(const char *);
int putchar(int);
int till(int);
int vendor_checksum(const char *);

#define KEEP __attribute__((noinline))

// Only the table points to these strings.
const char *const fruit[] = {"apples from the orchard", "pears in a basket", "plums by the pound"};

// The same contents as till.c's.
const int shop_rates[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};

KEEP int greet(void) { return puts("welcome to the shop, where every byte has an owner and a price") + 1; }

KEEP int open_door(void) { return puts("mind the step") + puts("thank you for your custom"); }

KEEP int close_door(void) { return puts("mind the step") * 3; }

KEEP double with_tax(double price) { return price * 1.1937 + 0.4321; }

#ifndef WITHOUT_RECEIPT
KEEP int receipt(int line) {
  static const char *const footers[] = {"keep this receipt for your records", "no refunds after thirty days"};
  switch (line) {
  case 0: return puts("a receipt for goods received") + 1;
  case 1: return puts("items are listed in the order scanned") * 3;
  case 2: return putchar('=') - 7;
  case 3: return putchar('-') ^ 21;
  case 4: return puts("prices include tax") << 2;
  case 5: return putchar('*') | 64;
  case 6: return putchar('#') * 11;
  default: return puts(footers[line & 1]) + 9;
  }
}
#endif

int main(int argc, char **argv) {
  return greet() + open_door() + close_door() + puts(fruit[argc]) + till(shop_rates[argc]) + vendor_checksum(argv[0]);
}
