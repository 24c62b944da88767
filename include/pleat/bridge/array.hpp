// An array that is one value on a tape.
#pragma once

#include <ranges>

#include "../tape/tape.hpp"
#include "array_adjoint.hpp"

namespace pleat::detail::taping {

using bridge_var = ad::var<double>;

inline slot slot_on_this_tape(identity id) { return recording<double>::innermost().slot_of(id); }

struct array_access;

// Its values never change, so copies share them. It records on the innermost tape<double>.
template <class T, int N, class Memory> class basic_array {
  static_assert(std::floating_point<T>, "pleat: an array on a tape holds floats; pass any other as a view");

  using storage = block<T, N, Memory>;
  using adjoint_type = array_adjoint<T, N, Memory>;

 public:
  using value_type = T;
  static constexpr int rank = N;

  basic_array() : basic_array(box<N>{}) {}

  // Passive zeros.
  explicit basic_array(const box<N>& region) : values_(adjoint_type(region).zeros()) {}

  // A passive copy of a view or a buffer.
  template <class Array>
    requires is_array<Array>
  explicit basic_array(const Array& values) : values_(std::make_shared<storage>(values.region())) {
    Memory::copy(values, values_->all());
  }

  // Of vars, the first index fastest, as one record.
  template <std::ranges::sized_range Vars>
  basic_array(const box<N>& region, const Vars& elements) : basic_array(region) {
    if (std::cmp_not_equal(std::ranges::size(elements), values_->size()))
      fail("an array of %zu elements is given %zu", values_->size(),
           static_cast<std::size_t>(std::ranges::size(elements)));
    std::vector<T> numbers;
    std::vector<slot> slots;
    for (const bridge_var& each : elements)
      numbers.push_back(static_cast<T>(each.value())), slots.push_back(slot_on_this_tape(var_access::id_of(each)));
    values_->write(numbers.data());
    if (std::ranges::count(slots, 0) == std::ssize(slots)) return;

    start_adjoint();
    id_ = recording<double>::current().append_bulk(
        1, [own = *adjoint_, slots = std::move(slots)](adjoint_view<double> adjoints, std::size_t at, arena& scratch) {
          T* const shares = scratch.take<T>(slots.size()).data();
          own->collect(adjoints[at], !own->holder.expired())->read(shares);
          for (std::size_t i = 0; i < slots.size(); ++i) adjoints[slots[i]] += shares[i];
        });
  }

  const box<N>& region() const { return values_->region(); }
  int begin(int d) const { return region()[d].begin; }
  int end(int d) const { return region()[d].end; }
  int extent(int d) const { return end(d) - begin(d); }

  // Valid while some copy of the array has these values.
  typename Memory::template view<const T, N> value() const { return values_->all(); }

  // A var for each element, the first index fastest, as one record.
  std::vector<bridge_var> vars() const {
    std::vector<T> numbers(values_->size());
    values_->read(numbers.data());
    std::vector<bridge_var> all(numbers.begin(), numbers.end());
    const slot at = slot_on_this_tape(id_);
    if (at == 0) return all;
    identity id = recording<double>::current().append_bulk(
        all.size(),
        [own = *adjoint_, at, count = all.size()](adjoint_view<double> adjoints, std::size_t first, arena& scratch) {
          T* const shares = scratch.take<T>(count).data();
          for (std::size_t i = 0; i < count; ++i) shares[i] = static_cast<T>(adjoints[first + i]);
          auto more = own->zeros();
          more->write(shares);
          own->add(adjoints[at], std::move(more));
        });
    for (bridge_var& each : all) each = var_access::make(each.value(), id++);
    return all;
  }

  friend basic_array detach(basic_array a) {
    a.adjoint_ = nullptr, a.id_ = passive;
    return a;
  }

 private:
  friend array_access;
  friend ad::tape<double>;

  explicit basic_array(std::shared_ptr<storage> values) : values_(std::move(values)) {}

  void start_adjoint() {
    adjoint_ = std::make_shared<std::shared_ptr<adjoint_type>>(std::make_shared<adjoint_type>(region()));
    (*adjoint_)->holder = adjoint_;
  }

  basic_array as_input(recording<double>& records) const {
    basic_array result(values_);
    result.start_adjoint();
    result.id_ = records.append_inputs(1);
    return result;
  }

  typename Memory::template buffer<T, N> gradient_on(const recording<double>& records) const {
    typename Memory::template buffer<T, N> result{region()};
    if (records.adjoint_of(id_) != 0) Memory::copy((*adjoint_)->latest()->all(), result);
    return result;
  }

  std::shared_ptr<storage> values_;
  std::shared_ptr<std::shared_ptr<adjoint_type>> adjoint_;  // Records share only the inner pointer.
  identity id_ = passive;
};

template <class T, int N, class Memory> inline constexpr bool is_tape_array<basic_array<T, N, Memory>> = true;

// What a record keeps of an operand or a result, to reach its adjoint.
struct scalar_link {
  using values = double;

  slot at = 0;

  void add(adjoint_view<double> adjoints, double more) const { adjoints[at] += more; }
  double collect(adjoint_view<double> adjoints) const { return adjoints[at]; }
};

template <class T, int N, class Memory> struct array_link {
  using values = typename array_adjoint<T, N, Memory>::values;

  slot at = 0;
  std::shared_ptr<array_adjoint<T, N, Memory>> adjoint;

  void add(adjoint_view<double> adjoints, values more) const {
    if (at != 0) adjoint->add(adjoints[at], std::move(more));
  }
  values collect(adjoint_view<double> adjoints) const {
    return at == 0 ? nullptr : adjoint->collect(adjoints[at], !adjoint->holder.expired());
  }
};

struct array_access {
  template <class T, int N, class Memory> static auto values_of(const basic_array<T, N, Memory>& a) {
    return a.values_;
  }

  template <class T, int N, class Memory> static auto make(std::shared_ptr<block<T, N, Memory>> values) {
    return basic_array<T, N, Memory>(std::move(values));
  }

  static scalar_link link_to(const bridge_var& x) { return {slot_on_this_tape(var_access::id_of(x))}; }
  template <class T, int N, class Memory> static array_link<T, N, Memory> link_to(const basic_array<T, N, Memory>& a) {
    const slot at = slot_on_this_tape(a.id_);
    return {at, at == 0 ? nullptr : *a.adjoint_};
  }

  // Makes a value the result in slot `at` of the record that is about to be added.
  static scalar_link become_result(bridge_var& x, slot at) {
    x = var_access::make(x.value(), recording<double>::current().base + at);
    return {at};
  }
  template <class T, int N, class Memory>
  static array_link<T, N, Memory> become_result(basic_array<T, N, Memory>& a, slot at) {
    a.start_adjoint();
    a.id_ = recording<double>::current().base + at;
    return {at, *a.adjoint_};
  }
};

}  // namespace pleat::detail::taping

namespace pleat::ad {

template <class T, int N> using array = detail::basic_array<T, N, detail::host_memory>;

}  // namespace pleat::ad
