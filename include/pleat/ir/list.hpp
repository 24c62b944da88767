// The one container of the passes.
#pragma once

#include <initializer_list>

namespace pleat::detail {

// A std::vector in miniature, since the real one's layers of calls make constant evaluation four times slower.
// g++ 12 cannot evaluate `c ? a : b` on temporaries that own memory, so passes use `if` for those.
template <class T> class list {
 public:
  constexpr list() = default;
  constexpr list(std::initializer_list<T> items) {
    for (const T& item : items) push(item);
  }
  constexpr list(int count, const T& value) { grow_to(count, value); }
  constexpr list(const list& other) { append(other); }
  constexpr list(list&& other) noexcept : items_(other.items_), size_(other.size_), capacity_(other.capacity_) {
    other.items_ = nullptr;
    other.size_ = 0;
    other.capacity_ = 0;
  }
  constexpr list& operator=(list other) noexcept {
    T* const old = items_;
    items_ = other.items_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    other.items_ = old;
    return *this;
  }
  constexpr ~list() { delete[] items_; }

  constexpr int size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T& operator[](int i) { return items_[i]; }
  constexpr const T& operator[](int i) const { return items_[i]; }
  constexpr T& back() { return items_[size_ - 1]; }
  constexpr const T& back() const { return items_[size_ - 1]; }
  constexpr T* begin() { return items_; }
  constexpr T* end() { return items_ + size_; }
  constexpr const T* begin() const { return items_; }
  constexpr const T* end() const { return items_ + size_; }

  // Returns the item's index.
  constexpr int push(T item) {
    if (size_ == capacity_) reserve(size_ + 1);
    items_[size_] = static_cast<T&&>(item);
    return size_++;
  }
  constexpr T pop() { return static_cast<T&&>(items_[--size_]); }
  constexpr void clear() { size_ = 0; }

  constexpr void append(const list& more) {
    reserve(size_ + more.size_);
    for (int i = 0; i < more.size_; ++i) items_[size_++] = more.items_[i];
  }

  constexpr void grow_to(int count, const T& value) {
    if (count > capacity_) reserve(count);
    while (size_ < count) items_[size_++] = value;
  }

  // The new items have no value yet, and must be given one before the list grows again.
  constexpr void extend_to(int count) {
    reserve(count);
    size_ = count;
  }

  constexpr void insert(int at, const T& item) {
    for (int i = push(item); i > at; --i) items_[i] = items_[i - 1];
    items_[at] = item;
  }

  constexpr void erase(int at) {
    for (int i = at + 1; i < size_; ++i) items_[i - 1] = items_[i];
    --size_;
  }

  // The item's index, or -1.
  constexpr int find(const T& item) const {
    for (int i = 0; i < size_; ++i)
      if (items_[i] == item) return i;
    return -1;
  }
  constexpr bool contains(const T& item) const { return find(item) >= 0; }

  // Pushes the item unless it is there, and returns its index.
  constexpr int include(const T& item) {
    const int at = find(item);
    return at >= 0 ? at : push(item);
  }

  friend constexpr bool operator==(const list& a, const list& b) {
    for (int i = 0; i < a.size_ && i < b.size_; ++i)
      if (!(a.items_[i] == b.items_[i])) return false;
    return a.size_ == b.size_;
  }

 protected:
  T* items_ = nullptr;

 private:
  constexpr void reserve(int count) {
    if (count <= capacity_) return;
    // Moving an item is dear and spare room is nearly free, unless it must be constructed.
    const int grown = __is_trivially_constructible(T) ? 4 * capacity_ + 16 : 2 * capacity_ + 2;
    capacity_ = count > grown ? count : grown;
    T* moved = new T[static_cast<unsigned>(capacity_)];
    for (int i = 0; i < size_; ++i) moved[i] = static_cast<T&&>(items_[i]);
    delete[] items_;
    items_ = moved;
  }

  int size_ = 0;
  int capacity_ = 0;
};

// Consecutive entries of a table.
struct slice {
  int begin;
  int end;

  [[gnu::always_inline]] constexpr int size() const { return end - begin; }
  friend constexpr bool operator==(slice, slice) = default;
};

// A table or a part of one, borrowed. Plans are built in lists, and read through these.
template <class T> struct table {
  const T* items = nullptr;
  int count = 0;

  constexpr table() = default;
  [[gnu::always_inline]] constexpr table(const T* first, int size) : items(first), count(size) {}
  constexpr table(const list<T>& all) : items(all.begin()), count(all.size()) {}
  template <int Count> constexpr table(const T (&all)[Count]) : items(all), count(Count) {}

  [[gnu::always_inline]] constexpr int size() const { return count; }
  [[gnu::always_inline]] constexpr const T& operator[](int i) const { return items[i]; }
  [[gnu::always_inline]] constexpr table operator[](slice part) const {
    return {items + part.begin, part.end - part.begin};
  }
  [[gnu::always_inline]] constexpr const T* begin() const { return items; }
  [[gnu::always_inline]] constexpr const T* end() const { return items + count; }
};

// Appends `items`, and says where they went.
template <class T> constexpr slice add_all(list<T>& to, const list<T>& items) {
  to.append(items);
  return {to.size() - items.size(), to.size()};
}

// The same for ids, in a table that holds several kinds.
template <class Id> constexpr slice add_numbers(list<int>& to, const list<Id>& ids) {
  for (const Id id : ids) to.push(id);
  return {to.size() - ids.size(), to.size()};
}

}  // namespace pleat::detail
