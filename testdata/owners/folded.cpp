// The linker folds the first three functions into one.
namespace geometry {
int area(int w, int h) { return w * h + (w ^ h) * 12345; }
}
namespace billing {
int cost(int n, int price) { return n * price + (n ^ price) * 12345; }
}
int product(int a, int b) { return a * b + (a ^ b) * 12345; }

int different(int a, int b) { return a - b; }
