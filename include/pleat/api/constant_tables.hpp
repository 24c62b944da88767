// Carries tables out of the one constant evaluation that built them, whose heap cannot outlive it.
#pragma once

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/length.hpp>

#include "../analysis/summaries.hpp"

namespace pleat::detail {

// Tables are kept with room to spare, since running the passes again to learn their size doubles the cost; only those
// that outgrow this pay it. g++ gives the room away, while the others spend time on each spare item.
#if defined(__CUDACC__)
inline constexpr int first_capacity = 512;
#elif defined(__clang__)
inline constexpr int first_capacity = 8192;
#else
inline constexpr int first_capacity = 400000;
#endif

template <class T, int Capacity> struct oversized {
  int count = 0;
  T items[Capacity] = {};

#ifdef __CUDACC__  // nvcc leaves members of the spare items uninitialised.
  constexpr oversized() {
    for (T& item : items) item = T{};
  }
#endif

  constexpr void assign(const list<T>& all) {
    for (const T& item : all) items[count++] = item;
  }
};

template <int Capacity, class Tables> constexpr auto room_for(const Tables& built) {
  return built.unpack(
      []<class... T>(const list<T>&...) { return boost::hana::basic_tuple<oversized<T, Capacity>...>{}; });
}

// `Tables` is a summaries<list> or a plan<list>.
template <class Tables, int Capacity> struct kept_tables {
  decltype(room_for<Capacity>(std::declval<Tables>())) parts;
  oversized<char, 1024> refusal;
  int capacity_needed = Capacity;  // If more than Capacity, `parts` is empty.

  constexpr kept_tables(const Tables& built, program& p) : parts() {
    int longest = 0;
    built.unpack([&](const auto&... each) { ((longest = greater(longest, each.size())), ...); });
    if (longest > cell{8} * p.target.max_nodes)
      refuse(p, "the plan has a table of ", longest, " entries; unroll less, or define PLEAT_MAX_NODES to be larger");
    if (!p.refused()) capacity_needed = greater(Capacity, longest);
    if (!p.refused() && longest <= Capacity)
      built.unpack(
          [&](const auto&... from) { boost::hana::unpack(parts, [&](auto&... to) { (to.assign(from), ...); }); });
    while (p.refusal.size() > 1000) p.refusal.pop();
    refusal.assign(p.refusal);
  }
};

// Only these exact copies reach the object file.
template <class T, int Count> struct exact {
  T items[Count + 1];
};

template <const auto& Kept, std::size_t Part>
inline constexpr auto trimmed = [] {
  const auto& all = boost::hana::at_c<Part>(Kept.parts);
  exact<std::remove_cvref_t<decltype(all.items[0])>, boost::hana::at_c<Part>(Kept.parts).count> copy{};
  for (int i = 0; i < all.count; ++i) copy.items[i] = all.items[i];
  return copy;
}();

template <class Borrowed, const auto& Kept, std::size_t... Part>
constexpr Borrowed constant_tables(std::index_sequence<Part...>) {
  return packed<Borrowed>(table(trimmed<Kept, Part>.items, boost::hana::at_c<Part>(Kept.parts).count)...);
}

template <class Borrowed, const auto& Kept> constexpr Borrowed constant_tables() {
  return constant_tables<Borrowed, Kept>(std::make_index_sequence<decltype(boost::hana::length(Kept.parts))::value>{});
}

}  // namespace pleat::detail
