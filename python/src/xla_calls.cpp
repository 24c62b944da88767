#include "xla_calls.hpp"

#include <xla/ffi/api/ffi.h>

#include <map>
#include <mutex>

#include "call.hpp"

namespace pleat::detail::python {
namespace {

namespace ffi = xla::ffi;

std::mutex offers_mutex;
std::map<std::string, const function*, std::less<>> offers;

const function* offered_as(std::string_view key) {
  const std::scoped_lock held(offers_mutex);
  const auto found = offers.find(key);
  return found == offers.end() ? nullptr : found->second;
}

nanobind::dlpack::dtype_code kind_of(ffi::DataType type) {
  using enum ffi::DataType;
  using code = nanobind::dlpack::dtype_code;
  if (type == PRED) return code::Bool;
  if (type == S8 || type == S16 || type == S32 || type == S64) return code::Int;
  if (type == U8 || type == U16 || type == U32 || type == U64) return code::UInt;
  if (type == F16 || type == F32 || type == F64) return code::Float;
  if (type == C64 || type == C128) return code::Complex;
  return type == BF16 ? code::Bfloat : code::Float8_E4M3;  // pleat has none of the others.
}

tensor tensor_of(const ffi::AnyBuffer& buffer, int device) {
  const number_type type{static_cast<std::uint8_t>(kind_of(buffer.element_type())),
                         static_cast<std::uint8_t>(8 * ffi::ByteWidth(buffer.element_type())), 1};
  return {buffer.untyped_data(), type, {buffer.dimensions().begin(), buffer.dimensions().size()}, nullptr, device};
}

// `wanted` has a bit for each destination of a gradient that is among the results, and is 0 for the function itself.
ffi::Error serve(void* stream, int device, ffi::RemainingArgs arguments, ffi::RemainingRets results,
                 std::string_view key, std::uint64_t wanted, int threads, int count, int first, std::uint64_t memory) {
  const function* const called = offered_as(key);
  if (called == nullptr) return {ffi::ErrorCode::kNotFound, "pleat: " + std::string(key) + " has not been imported"};
  try {
    const bool is_gradient = wanted != 0;
    call pending(*called, is_gradient, {{count, memory, first}, threads, stream});
    for (std::size_t i = 0; i < arguments.size(); ++i)
      pending.add(tensor_of(*arguments.get<ffi::AnyBuffer>(i), device));
    std::size_t taken = 0;
    for (std::size_t i = 0; arguments.size() + i < pending.size(); ++i) {
      if (is_gradient && (wanted >> i & 1) == 0)
        pending.skip();
      else
        pending.add(tensor_of(**results.get<ffi::AnyBuffer>(taken++), device));
    }
    pending.run();
    return ffi::Error::Success();
  } catch (const error& problem) {
    return ffi::Error::InvalidArgument(called->reworded(problem.what()));
  } catch (const std::bad_alloc&) {
    return {ffi::ErrorCode::kResourceExhausted, called->name + ": out of memory"};
  }
}

template <class Binding> auto with_operands(Binding context) {
  return std::move(context)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::string_view>("key")
      .template Attr<std::uint64_t>("wanted")
      .template Attr<int>("threads")
      .template Attr<int>("steps")
      .template Attr<int>("first_step")
      .template Attr<std::uint64_t>("memory");
}

constexpr auto on_cpu = [](auto... given) { return serve(nullptr, on_host, given...); };

XLA_FFI_DEFINE_HANDLER(cpu_handler, on_cpu, with_operands(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(cuda_handler, serve,
                       with_operands(ffi::Ffi::Bind().Ctx<ffi::PlatformStream<void*>>().Ctx<ffi::DeviceOrdinal>()));

}  // namespace

void offer_to_xla(const std::string& key, const function& offered) {
  const std::scoped_lock held(offers_mutex);
  offers[key] = &offered;
}

void* xla_handler_for_cpu() { return reinterpret_cast<void*>(cpu_handler); }
void* xla_handler_for_cuda() { return reinterpret_cast<void*>(cuda_handler); }

}  // namespace pleat::detail::python
