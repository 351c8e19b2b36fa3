// Declarations whose symbols cover the grammar of C++ mangling. It needs no
// headers, so that it compiles for any target.

namespace std {
using size_t = decltype(sizeof 0);
template <class T> struct allocator { allocator() {} };
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <class T> T &&forward(T &t) { return static_cast<T &&>(t); }
} // namespace std

namespace shop {
enum class Colour : char { red, green };
struct Cart;

template <class T, int N = 4> struct Shelf {
  T items[N];
  static int count;
  Shelf() {}
  ~Shelf() {}
  template <class U> explicit Shelf(const U &) {}
  T &operator[](std::size_t i) { return items[i]; }
  template <class U> operator U *() const { return nullptr; }
  template <class U> bool operator<(const U &) const { return true; }
  template <class U> Shelf &operator<<(U &&) { return *this; }
  struct Iterator { Iterator *operator->() { return this; } };
};
template <class T, int N> int Shelf<T, N>::count = N;
template struct Shelf<long, 2>;
template struct Shelf<Shelf<const char *>, 3>;

struct Priced { virtual ~Priced(); virtual int price() const; int cents; };
struct Named { virtual const char *name(); };
struct Item : Priced, Named { Item(int); const char *name() override; };
struct Left : virtual Priced { int price() const override; };
struct Both : Left { ~Both() override; };
struct Gift : Item { using Item::Item; };
Priced::~Priced() {}
int Priced::price() const { return cents; }
const char *Named::name() { return "nameless"; }
Item::Item(int) {}
const char *Item::name() { return "an item with a name of more than thirty-two bytes"; }
int Left::price() const { return 1; }
Both::~Both() {}

struct Cart {
  int total;
  static const int limit;
  static void *operator new(std::size_t);
  static void operator delete[](void *);
  explicit operator bool() const;
  int operator()(int, ...) volatile;
  Cart &operator>>=(unsigned char);
  void empty() &&;
  int weigh(float, long double) const &;
protected:
  virtual void check(wchar_t, char16_t, bool);
private:
  static short hidden(signed char, unsigned long long);
};
const int Cart::limit = 9;
void *Cart::operator new(std::size_t) { static char pool[64]; return pool; }
void Cart::operator delete[](void *) {}
Cart::operator bool() const { return total; }
int Cart::operator()(int, ...) volatile { return 0; }
Cart &Cart::operator>>=(unsigned char) { return *this; }
void Cart::empty() && {}
int Cart::weigh(float, long double) const & { return 0; }
void Cart::check(wchar_t, char16_t, bool) {}
short Cart::hidden(signed char, unsigned long long) { return 0; }

namespace {
struct Secret { int keep(decltype(nullptr)) { return 0; } };
} // namespace

struct [[gnu::abi_tag("v2")]] Receipt {};
Receipt print(const volatile Cart *, Colour) { return {}; }
unsigned long long operator""_cents(unsigned long long n) { return n; }
thread_local Item special(1);
const wchar_t *wide() { return L"wide\n"; }
const Cart *const *current;

void pointers(int (*)(char), int (&)[3], const char (*)[2][5], int Cart::*, int (Cart::*)(float, long double) const &) {}
void (*handler(int))(char) { return nullptr; }
void callbacks(void (*const &)() noexcept, void (*(*)(int))(char)) {}

template <class... T> struct Bundle { Bundle() {} };
template <class... T> int pack(T &&...) { return sizeof...(T); }
template <class... T> Bundle<const T *...> wrap(Bundle<T...>, int) { return {}; }
template <class F> int visit(F &&f) { return std::forward(f)(1); }
template <Colour C, bool B, long N, int (*F)(int)> int constants() { return F(N); }
template <template <class...> class C, class T> C<T> make() { return {}; }
template <class T> struct Small { static const bool value = sizeof(T) < 8; };
template <class T> typename std::enable_if<Small<T>::value && (sizeof(T) > 1), T>::type small(T t) { return t; }
template <class T, typename std::enable_if<!Small<T>::value, int>::type = 0> void large(T) {}
template <class T> auto sum(T a, T *b) -> decltype(a + *b ? -a : b[0]) { return a; }
template <class T> auto ask(T &t) -> decltype(t.price(), static_cast<long>(t.cents), T()) { return {}; }
template <class F, class... A> auto call(F f, A... a) -> decltype(f(a...)) { return f(a...); }
template <int N> void fill(char (&)[N], char (*)[N + 1]) {}
int twice(int n) { return 2 * n; }

template <class T> int nested(T t) {
  struct Local { int get(T) { return 1; } };
  static int calls = twice(1);
  auto generic = [](auto &&x, auto... rest) { return pack(x, rest...); };
  return Local().get(t) + calls + generic(t, 'c') + visit([](T) { return 0; });
}

int everything() {
  Shelf<int> shelf(1.0);
  char text[3];
  Priced priced;
  Gift gift(2);
  auto *function = &twice;
  fill(text, nullptr);
  large(1.0);
  ask(priced);
  make<Bundle, std::allocator<char>>();
  wrap(Bundle<int, Cart>(), 0), wrap(Bundle<>(), 0);
  Shelf<int>::Iterator().operator->();
  shelf << "text" << Colour::red << twice;
  return Secret().keep(nullptr) + pack() + pack(1, text, function) + visit(function) + (shelf < 2) + !static_cast<char *>(shelf) +
         constants<Colour::green, true, -3, twice>() + small(1) + sum(1, &priced.cents) + call(twice, 1) + nested(2) + special.cents;
}
} // namespace shop
