// Views of DLPack's tensors. See docs/arrays.md.
#pragma once

#include <dlpack/dlpack.h>

#include "../cuda/device_view.hpp"
#include "untyped_array.hpp"

namespace pleat {
namespace detail {

// The tensor in each of DLPack's structs, once it is known that it may be used so.
inline DLTensor tensor_in(const DLTensor& tensor, bool /*is_written*/) { return tensor; }
inline DLTensor tensor_in(const DLManagedTensor& managed, bool /*is_written*/) { return managed.dl_tensor; }

#ifdef DLPACK_MAJOR_VERSION
inline DLTensor tensor_in(const DLManagedTensorVersioned& managed, bool is_written) {
  if (managed.version.major != DLPACK_MAJOR_VERSION)
    fail("the DLPack tensor has version %u.%u, but dlpack.h describes version %d", managed.version.major,
         managed.version.minor, DLPACK_MAJOR_VERSION);
  if (is_written && (managed.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
    fail("a writable view is asked for, but the DLPack tensor is read-only; make the element type const");
  return managed.dl_tensor;
}
#endif

template <class A>
concept dlpack_struct = requires(const A& tensor) { detail::tensor_in(tensor, false); };

template <class A>
concept dlpack_tensor = dlpack_struct<std::remove_pointer_t<A>>;

template <dlpack_struct Tensor> DLTensor tensor_in(const Tensor* tensor, bool is_written) {
  if (!tensor) fail("a view is asked for, but the pointer to the DLPack tensor is null");
  return detail::tensor_in(*tensor, is_written);
}

inline std::string name_of_dtype(DLDataType type) {
  const std::string bits = std::to_string(type.bits);
  switch (type.code) {
    case kDLInt: return "int" + bits;
    case kDLUInt: return "uint" + bits;
    case kDLFloat: return type.bits == 32 ? "float" : type.bits == 64 ? "double" : "float" + bits;
    case kDLBfloat: return "bfloat" + bits;
    case kDLComplex: return "complex" + bits;
    case 6: return type.bits == 8 ? "bool" : "bool" + bits;  // kDLBool, which older headers lack.
    default: return "type code " + std::to_string(type.code) + " with " + bits + " bits";
  }
}

inline void check_on_host(DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost || type == kDLCUDAManaged) return;
  if (type == kDLCUDA)
    fail("view_of needs host memory, but the DLPack tensor is on CUDA device %d; use device_view_of", device.device_id);
  fail("view_of needs host memory, but the DLPack tensor has device type %d; copy it to the host", int{type});
}

inline void check_on_cuda(DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCUDA || type == kDLCUDAManaged) return;
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost)
    fail("device_view_of needs CUDA memory, but the DLPack tensor is on the host; use view_of");
  fail("device_view_of needs CUDA memory, but the DLPack tensor has device type %d", int{type});
}

template <template <class, int> class View, class T, int N> View<T, N> view_of_tensor(const DLTensor& tensor) {
  const int lanes = tensor.dtype.lanes;
  if (tensor.ndim < 0 || lanes == 0 || (tensor.ndim > 0 && !tensor.shape))
    fail("the DLPack tensor is malformed: it has %d dimensions, %d lanes and %s shape", tensor.ndim, lanes,
         tensor.shape ? "a" : "no");
  void* const data = tensor.data ? static_cast<char*>(tensor.data) + tensor.byte_offset : nullptr;
  const untyped_array array{"DLPack tensor", name_of_dtype(tensor.dtype), data, tensor.ndim, lanes, "lanes"};

  std::int64_t dense = 1;  // Null strides mean a dense tensor.
  return reversed_view<View, T, N>(array, [&](int d) {
    const std::int64_t stride = tensor.strides ? tensor.strides[d] : dense;
    if (!tensor.strides) dense = checked_product(dense, checked_interval(tensor.ndim - 1 - d, 0, tensor.shape[d]).end);
    // The stride of a dimension that is never stepped along may hold anything.
    return untyped_dimension{tensor.shape[d], checked_product(tensor.shape[d] > 1 ? stride : 1, lanes)};
  });
}

}  // namespace detail

// A view of a DLTensor, DLManagedTensor or DLManagedTensorVersioned, or of a pointer to one, with its indices reversed.
// Throws unless the tensor is in host memory, and has that element type and rank. It never calls the deleter.
template <class T, int N, detail::dlpack_tensor Tensor> view<T, N> view_of(const Tensor& given) {
  const DLTensor tensor = detail::tensor_in(given, !std::is_const_v<T>);
  detail::check_on_host(tensor.device);
  return detail::view_of_tensor<view, T, N>(tensor);
}

// The same for a tensor in CUDA memory.
template <class T, int N, detail::dlpack_tensor Tensor> device_view<T, N> device_view_of(const Tensor& given) {
  const DLTensor tensor = detail::tensor_in(given, !std::is_const_v<T>);
  detail::check_on_cuda(tensor.device);
  return detail::view_of_tensor<device_view, T, N>(tensor);
}

template <detail::dlpack_tensor Tensor> void view_of(const Tensor&) {
  static_assert(!detail::dlpack_tensor<Tensor>,
                "pleat: a tensor's type and rank are known only at run time; name them, as in view_of<float, 2>(t)");
}

}  // namespace pleat
