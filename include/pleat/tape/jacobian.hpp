// Jacobians, several rows to a sweep.
#pragma once

#include <array>

#include "../core/xsimd.hpp"
#include "tape.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {
inline namespace PLEAT_ISA {

// The adjoints of one slot, a seed to each lane.
template <class T, std::size_t Width> struct portable_lanes {
  static constexpr std::size_t width = Width;
  std::array<T, Width> seeds;

  static portable_lanes load(const T* from) { return read<portable_lanes>(reinterpret_cast<const std::byte*>(from)); }
  bool all_zero() const { return std::ranges::all_of(seeds, is_zero<T>); }
  portable_lanes times(const T& partial) const {
    portable_lanes product = *this;
    for (T& seed : product.seeds) seed = scaled(seed, partial);
    return product;
  }
  void add_to(T* adjoints, bool negated) const {
    for (std::size_t lane = 0; lane < Width; ++lane) adjoints[lane] += negated ? -seeds[lane] : seeds[lane];
  }
};

template <class T, std::size_t Width> struct lanes_for {
  using type = portable_lanes<T, Width>;
};

#if PLEAT_VECTOR_BYTES > 0
template <class T, std::size_t Width> struct vector_lanes {
  using batch = xsimd::make_sized_batch_t<T, Width>;
  static constexpr std::size_t width = Width;
  batch seeds;

  static vector_lanes load(const T* from) { return {batch::load_aligned(from)}; }
  bool all_zero() const { return xsimd::all(seeds == batch(0)); }
  vector_lanes times(T partial) const { return {xsimd::select(seeds == batch(0), seeds, seeds * partial)}; }
  void add_to(T* adjoints, bool negated) const {
    const batch before = batch::load_aligned(adjoints);
    (negated ? before - seeds : before + seeds).store_aligned(adjoints);
  }
};

template <class T, std::size_t Width>
  requires element_type<T>
struct lanes_for<T, Width> {
  using type = vector_lanes<T, Width>;
};
#endif

// Reads a record by its shape, at run time: a reverse function per shape and width would be compiled for every
// statement of every program, Jacobians or not.
template <class Lanes, class T>
PLEAT_INLINE void pass_back(const std::byte* record, const shape& layout, Lanes weights, T* adjoints) {
  if (weights.all_zero()) return;
  const int leaves = layout.leaves;
  const std::byte* const slots = record + layout.slots_offset<T>();
  for (int leaf = 0; leaf < leaves; ++leaf) {
    const int index = layout.partial_of[leaf];
    const Lanes share = index == 0 ? weights : weights.times(read<T>(record + (index - 1) * sizeof(T)));
    share.add_to(adjoints + Lanes::width * read<slot>(slots + leaf * sizeof(slot)), layout.negated[leaf]);
  }
}

template <class Lanes, class T> void sweep_lanes(recording<T>& records, T* adjoints) {
  constexpr std::size_t width = Lanes::width;
  const std::byte* end = records.head().cursor;
  std::size_t result = records.slots() - 1;
  for (kind own = kind_before(end); own != start_of_tape; own = kind_before(end)) {
    if (own == input_kind) {
      end -= sizeof(kind);
      --result;
      continue;
    }
    if (own == bulk_kind) {
      end -= records.bulk_bytes;
      for (std::size_t lane = 1; lane < width; ++lane) records.reverse_bulk(end, {adjoints + lane, width});
      result -= records.reverse_bulk(end, {adjoints, width});
      continue;
    }
    const shape& layout = records.layout_of(own);
    const std::size_t bytes = layout.bytes<T>();
    do {
      end -= bytes;
      pass_back(end, layout, Lanes::load(adjoints + width * result--), adjoints);
    } while (kind_before(end) == own);
  }
  for (std::size_t lane = 0; lane < width; ++lane) records.check_traps({adjoints + lane, width});
}

// Fills as many rows as Bytes of lanes hold, or fewer lanes if those suffice. Gives the number filled.
template <std::size_t Bytes, class T>
std::size_t fill_rows(recording<T>& records, std::span<const ad::var<T>> results, std::span<const ad::var<T>> inputs,
                      T* rows) {
  constexpr std::size_t width = std::max(Bytes / sizeof(T), std::size_t{1});
  if constexpr (Bytes > 16)
    if (results.size() <= width / 2) return fill_rows<Bytes / 2>(records, results, inputs, rows);

  const auto lanes_of = [&](const ad::var<T>& x) { return width * records.slot_of(var_access::id_of(x)); };
  const std::size_t count = std::min(width, results.size());
  T* const adjoints = records.fresh_adjoints(width);
  for (std::size_t row = 0; row < count; ++row) adjoints[lanes_of(results[row]) + row] = T(1);
  sweep_lanes<typename lanes_for<T, width>::type>(records, adjoints);
  std::fill_n(adjoints, width, T(0));
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    const T* const lanes = adjoints + lanes_of(inputs[column]);
    for (std::size_t row = 0; row < count; ++row) rows[row * inputs.size() + column] = lanes[row];
  }
  return count;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail::taping

namespace pleat::ad {
inline namespace PLEAT_ISA {

// Of what `recorded` holds: row i of `rows` becomes the gradient of results[i]. It leaves no gradient for grad().
template <class T>
void jacobian(tape<T>& recorded, std::span<const var<std::type_identity_t<T>>> results,
              std::span<const var<std::type_identity_t<T>>> inputs, std::span<std::type_identity_t<T>> rows) {
  if (rows.size() != results.size() * inputs.size())
    pleat::detail::fail("a Jacobian of %zu results by %zu inputs does not match its destination of %zu numbers",
                        results.size(), inputs.size(), rows.size());
  detail::recording<T>& records = detail::tape_access::recording_of(recorded);
  for (const var<T>& x : inputs) records.check_has_gradient(detail::var_access::id_of(x), records.slots());
  for (const var<T>& y : results) records.slot_for_seed(detail::var_access::id_of(y));
  constexpr std::size_t bytes = PLEAT_VECTOR_BYTES > 0 ? PLEAT_VECTOR_BYTES : 32;
  for (std::size_t row = 0; row < results.size();)
    row += detail::fill_rows<bytes>(records, results.subspan(row), inputs, rows.data() + row * inputs.size());
}

}  // namespace PLEAT_ISA
}  // namespace pleat::ad

#include "../core/end.hpp"
