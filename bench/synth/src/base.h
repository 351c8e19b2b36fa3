// The containers that the generated units are written with. They are small
// layers over each other, so that the compiler inlines them deeply.
#pragma once

using Size = decltype(sizeof 0);

void* Allocate(Size bytes);
void Free(void* block);
[[noreturn]] void Crash(unsigned reason);
void Log(const char* message, long long value);
inline void* operator new(Size, void* place) noexcept { return place; }
inline void operator delete(void*, void*) noexcept {}

namespace mozilla {

template <class T> T&& Move(T& value) { return static_cast<T&&>(value); }
template <class T> const T& Min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> const T& Max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> T Clamp(T value, T low, T high) { return Min(Max(value, low), high); }

template <class T> void Swap(T& a, T& b) {
  T held = Move(a);
  a = Move(b);
  b = Move(held);
}

inline void Check(bool condition, unsigned reason) {
  if (__builtin_expect(!condition, 0)) Crash(reason);
}

inline unsigned Rotate(unsigned value, int bits) { return value << bits | value >> (32 - bits); }
inline unsigned AddToHash(unsigned hash, unsigned value) { return (Rotate(hash, 5) ^ value) * 2654435761u; }

template <class T> class Checked {
 public:
  Checked(T value) : mValue(value) {}
  Checked operator+(Checked other) const {
    other.mOverflow |= mOverflow | __builtin_add_overflow(mValue, other.mValue, &other.mValue);
    return other;
  }
  Checked operator*(Checked other) const {
    other.mOverflow |= mOverflow | __builtin_mul_overflow(mValue, other.mValue, &other.mValue);
    return other;
  }
  bool IsValid() const { return !mOverflow; }
  T Value() const {
    Check(IsValid(), 1);
    return mValue;
  }

 private:
  T mValue;
  bool mOverflow = false;
};

template <class T> class Maybe {
 public:
  Maybe() = default;
  Maybe(T value) : mValue(Move(value)), mPresent(true) {}
  explicit operator bool() const { return mPresent; }
  T& operator*() {
    Check(mPresent, 2);
    return mValue;
  }
  T ValueOr(T fallback) { return *this ? **this : fallback; }
  template <class F> Maybe Map(F f) { return *this ? Maybe(f(**this)) : Maybe(); }

 private:
  T mValue{};
  bool mPresent = false;
};

template <class T> class RefCounted {
 public:
  void AddRef() { ++mRefCount; }
  void Release() {
    if (--mRefCount == 0) static_cast<T*>(this)->Destroy();
  }

 private:
  Size mRefCount = 0;
};

template <class T> struct RefPtrTraits {
  static void AddRef(T* object) { object->AddRef(); }
  static void Release(T* object) { object->Release(); }
};

template <class T> class RefPtr {
 public:
  RefPtr(T* object = nullptr) : mRaw(object) {
    if (mRaw) RefPtrTraits<T>::AddRef(mRaw);
  }
  RefPtr(const RefPtr& other) : RefPtr(other.Get()) {}
  RefPtr(RefPtr&& other) : mRaw(nullptr) { Swap(mRaw, other.mRaw); }
  ~RefPtr() {
    if (mRaw) RefPtrTraits<T>::Release(mRaw);
  }
  RefPtr& operator=(RefPtr other) {
    Swap(mRaw, other.mRaw);
    return *this;
  }
  T* Get() const { return mRaw; }
  T* operator->() const { return Get(); }
  explicit operator bool() const { return Get(); }

 private:
  T* mRaw;
};

template <class T> class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  ~Array() {
    Truncate(0);
    if (mElements) Free(mElements);
  }
  Size Length() const { return mLength; }
  bool IsEmpty() const { return Length() == 0; }
  T* begin() { return mElements; }
  T* end() { return begin() + Length(); }
  T& operator[](Size index) {
    Check(index < Length(), 3);
    return begin()[index];
  }
  T& Last() { return (*this)[Length() - 1]; }
  void Append(T element) {
    if (Length() == mCapacity) Grow();
    new (end()) T(Move(element));
    ++mLength;
  }
  void Truncate(Size length) {
    while (Length() > length) RemoveLast();
  }
  void RemoveLast() {
    Last().~T();
    --mLength;
  }
  void SwapRemove(Size index) {
    Swap((*this)[index], Last());
    RemoveLast();
  }
  template <class F> Maybe<Size> Find(F matches) {
    for (T& element : *this) {
      if (matches(element)) return Size(&element - begin());
    }
    return {};
  }
  template <class F> void ForEach(F visit) {
    for (Size i = 0; i < Length(); ++i) visit((*this)[i]);
  }

 private:
  __attribute__((noinline)) void Grow() {
    mCapacity = Max<Size>(4, (Checked<Size>(mCapacity) * 2).Value());
    T* grown = static_cast<T*>(Allocate((Checked<Size>(mCapacity) * sizeof(T)).Value()));
    for (Size i = 0; i < Length(); ++i) new (grown + i) T(Move(begin()[i]));
    Free(mElements);
    mElements = grown;
  }

  T* mElements = nullptr;
  Size mLength = 0, mCapacity = 0;
};

template <class V> class HashMap {
 public:
  V* Lookup(unsigned key) {
    if (mSlots.IsEmpty()) return nullptr;
    Slot& slot = Probe(key);
    return slot.IsFree() ? nullptr : &slot.mValue;
  }
  void Put(unsigned key, V value) {
    Slot& slot = Probe(key);
    slot.mKey = key;
    slot.mValue = Move(value);
  }

 private:
  struct Slot {
    bool IsFree() const { return mKey == 0; }
    bool Holds(unsigned key) const { return mKey == key; }
    unsigned mKey;
    V mValue;
  };

  Slot& At(unsigned hash) { return mSlots[hash & (mSlots.Length() - 1)]; }
  Slot& Probe(unsigned key) {
    unsigned hash = AddToHash(0, key);
    while (!At(hash).IsFree() && !At(hash).Holds(key)) ++hash;
    return At(hash);
  }

  Array<Slot> mSlots;
};

}  // namespace mozilla
