#include <stdexcept>

#include <pleat/lang/sigmoid.hpp>

#include "build.hpp"
#include "spellings.hpp"

namespace model {
namespace {

using namespace spellings;
using pleat::expr, pleat::sigmoid, pleat::softplus;

template <type T> std::any build_call(function f, const std::vector<std::any>& in) {
  const auto& a = held<plain<T>>(in[0]);
  switch (f) {
#define MODEL_DEFINE(name, arity, operands, result, spelling)                                              \
  case function::name:                                                                                     \
    if constexpr (admits(function::name, T)) {                                                             \
      [[maybe_unused]] const auto& b = held<plain<second_operand_of(function::name, T)>>(in[(arity) / 2]); \
      [[maybe_unused]] const auto& c = held<plain<T>>(in[(arity) == 3 ? 2 : 0]);                           \
      return expr<plain<result_of(function::name, T)>>(spelling);                                          \
    }                                                                                                      \
    break;
    MODEL_FUNCTIONS(MODEL_DEFINE)
#undef MODEL_DEFINE
  }
  throw std::logic_error(std::string(signature_of(f).spelling) + " does not take that type");
}

template <class T> expr<T> build_reduction(function combine, const pleat::range& range, const expr<T>& each) {
  if constexpr (!std::same_as<T, bool>) {
    if (combine == function::add) return pleat::sum<T>(range, each);
    if (combine == function::multiply) return pleat::product<T>(range, each);
  }
  if constexpr (std::floating_point<T>)
    if (combine == function::log) return logsumexp(range, each);
  if (combine == function::max) return maximum(range, each);
  return minimum(range, each);
}

template <class From> std::any build_conversion(const node& n, const expr<From>& a) {
  return with_index<type_count>(static_cast<int>(n.gives), [&]<int I>() -> std::any {
    using To = plain<type(I)>;
    if (n.is == form::saturate) return expr<To>(pleat::saturate<To>(a));
    return expr<To>(pleat::cast<To>(a));
  });
}

}  // namespace

std::any build_operation(const node& n, const std::vector<std::any>& in, const pleat::range& range) {
  const type operand = n.is == form::constant || n.is == form::select ? n.gives : n.in[0]->gives;
  return with_index<type_count>(static_cast<int>(operand), [&]<int I>() -> std::any {
    using T = plain<type(I)>;
    switch (n.is) {
      case form::constant: return expr<T>(is_float(n.gives) ? T(n.value.real) : T(n.value.whole));
      case form::call: return build_call<type(I)>(n.calls, in);
      case form::select: return expr<T>(select(held<bool>(in[0]), held<T>(in[1]), held<T>(in[2])));
      case form::reduce: return build_reduction(n.calls, range, held<T>(in[0]));
      default: return build_conversion(n, held<T>(in[0]));
    }
  });
}

}  // namespace model
