// The arrays of the plain-loop references, which owe nothing to pleat.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <new>

namespace reference {

// Borrowed and dense, first index fastest. Unless a reference says otherwise, its arguments' origins are 0.
template <class T, int N> struct grid {
  T* data;
  std::array<int, N> extent;
  std::array<int, N> origin = {};

  int begin(int d) const { return origin[d]; }
  int end(int d) const { return origin[d] + extent[d]; }
  int clamp(int d, int at) const { return std::clamp(at, begin(d), end(d) - 1); }

  std::ptrdiff_t stride(int d) const {
    std::ptrdiff_t product = 1;
    for (int inner = 0; inner < d; ++inner) product *= extent[inner];
    return product;
  }
  std::size_t size() const { return stride(N); }

  template <class... Index>
    requires(sizeof...(Index) == N)
  T& operator()(Index... index) const {
    std::ptrdiff_t offset = 0;
    int d = 0;
    ((offset += (std::ptrdiff_t{index} - origin[d]) * stride(d), ++d), ...);
    return data[offset];
  }

  template <std::same_as<const T> Constant> operator grid<Constant, N>() const { return {data, extent, origin}; }
};

// A grid that owns its elements. They start on a cache line, uninitialised.
template <class T, int N> class array : public grid<T, N> {
 public:
  explicit array(std::array<int, N> extent, std::array<int, N> origin = {})
      : grid<T, N>{nullptr, extent, origin}, storage_(new(cache_line) T[this->size()]) {
    this->data = storage_.get();
  }

 private:
  static constexpr std::align_val_t cache_line{64};
  struct release {
    void operator()(T* elements) const { ::operator delete[](elements, cache_line); }
  };
  std::unique_ptr<T, release> storage_;
};

// Fills all that lies outside [0, width) x [0, height) from the nearest element inside.
template <class T> void repeat_edges(grid<T, 2> f, int width, int height) {
  for (int y = 0; y < height; ++y) {
    std::fill_n(&f(f.begin(0), y), -f.begin(0), f(0, y));
    std::fill_n(&f(width - 1, y) + 1, f.end(0) - width, f(width - 1, y));
  }
  for (int y = f.begin(1); y < f.end(1); ++y)
    if (const int inside = std::clamp(y, 0, height - 1); inside != y)
      std::copy_n(&f(f.begin(0), inside), f.extent[0], &f(f.begin(0), y));
}

}  // namespace reference
