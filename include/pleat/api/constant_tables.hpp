// Carries tables out of the one constant evaluation that built them, whose heap cannot outlive it.
#pragma once

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/length.hpp>

#include "../analysis/summaries.hpp"
#include "compiler_role.hpp"

namespace pleat::detail {

inline constexpr int max_tables = 48;

// How many items there is room for in each table.
struct capacities {
  int of[max_tables];
};

constexpr capacities each_table(int capacity) {
  capacities all{};
  for (int& each : all.of) each = capacity;
  return all;
}

// Tables are kept with room to spare, since running the passes again to learn their size doubles the cost; only those
// that outgrow this pay it. g++ gives the room away, clang spends time on each spare item, and nvcc far more.
// Unoptimised, g++ writes it all to the object file if the definition is static.
#if defined(__clang__) || !defined(__OPTIMIZE__)
inline constexpr int host_capacity = 8192;
#else
inline constexpr int host_capacity = 400000;
#endif

template <auto Def> inline constexpr capacities first_capacity = each_table(is_host_compiler<Def> ? host_capacity : 0);

template <class T, int Capacity> struct oversized {
  int count = 0;
  T items[Capacity + 1] = {};

  constexpr oversized()
    requires is_host_compiler<Capacity>
  = default;
  // nvcc leaves members of the spare items uninitialised.
  constexpr oversized()
    requires(!is_host_compiler<Capacity>)
  {
    for (T& item : items) item = T{};
  }

  constexpr void assign(const list<T>& all) {
    for (const T& item : all) items[count++] = item;
  }
};

template <capacities Room, class... T, std::size_t... Part>
boost::hana::basic_tuple<oversized<T, Room.of[Part]>...> room_for(std::index_sequence<Part...>, const list<T>&...);

template <capacities Room, class Tables> constexpr auto room_for(const Tables& built) {
  return built.unpack([](const auto&... each) {
    return decltype(room_for<Room>(std::make_index_sequence<sizeof...(each)>{}, each...)){};
  });
}

// `Tables` holds lists, and can unpack them.
template <class Tables, capacities Room> struct kept_tables {
  decltype(room_for<Room>(std::declval<Tables>())) parts;
  oversized<char, 1024> refusal;
  capacities counts{};
  capacities capacity_needed = Room;  // If it is not Room, `parts` is empty.

  constexpr kept_tables(const Tables& built, program& p) : parts() {
    const capacities sizes = built.unpack([](const auto&... each) { return capacities{{each.size()...}}; });
    bool fits = true;
    for (int part = 0; part < max_tables; ++part) {
      const int size = sizes.of[part];
      fits = fits && size <= Room.of[part];
      if (size > int64{8} * p.target.max_nodes)
        refuse(p, "the plan has a table of ", size, " entries; unroll less, or define PLEAT_MAX_NODES to be larger");
    }
    if (!p.refused() && !fits) capacity_needed = sizes;
    if (!p.refused() && fits) {
      counts = sizes;
      built.unpack(
          [&](const auto&... from) { boost::hana::unpack(parts, [&](auto&... to) { (to.assign(from), ...); }); });
    }
    while (p.refusal.size() > 1000) p.refusal.pop();
    refusal.assign(p.refusal);
  }
};

// Only these exact copies reach the object file.
template <class T, int Count> struct exact {
  static constexpr int count = Count;
  T items[Count + 1];
};

// Local to the file, like all that is named after a definition.
inline namespace {

// nvcc pays for the whole of a constant wherever it is named, so the oversized one is never named once for each table.
template <const auto& Kept> inline constexpr capacities counts_in = Kept.counts;

template <int Count, class T, int Capacity> constexpr exact<T, Count> trimmed(const oversized<T, Capacity>& all) {
  exact<T, Count> copy{};
  for (int i = 0; i < Count; ++i) copy.items[i] = all.items[i];
  return copy;
}

template <capacities Counts, std::size_t... Part> constexpr auto each_trimmed(const auto& kept) {
  return boost::hana::make_basic_tuple(trimmed<Counts.of[Part]>(boost::hana::at_c<Part>(kept.parts))...);
}

template <const auto& Kept, std::size_t... Part>
inline constexpr auto all_trimmed = each_trimmed<counts_in<Kept>, Part...>(Kept);

template <const auto& Kept> inline constexpr std::size_t table_count = decltype(boost::hana::length(Kept.parts))::value;

template <const auto& Kept> constexpr auto last_table() {
  constexpr std::size_t last = table_count<Kept> - 1;
  return trimmed<counts_in<Kept>.of[last]>(boost::hana::at_c<last>(Kept.parts));
}

template <class Borrowed, const auto& Kept, std::size_t... Part>
constexpr Borrowed constant_tables(std::index_sequence<Part...>) {
  return boost::hana::unpack(all_trimmed<Kept, Part...>, [](const auto&... each) {
    return tables_from<Borrowed>(table(each.items, each.count)...);
  });
}

// The tables after the first `Count` are left empty.
template <class Borrowed, const auto& Kept, std::size_t Count = table_count<Kept>>
constexpr Borrowed constant_tables() {
  return constant_tables<Borrowed, Kept>(std::make_index_sequence<Count>{});
}

}  // namespace
}  // namespace pleat::detail
