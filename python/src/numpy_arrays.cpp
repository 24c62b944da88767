#include "numpy_arrays.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <bit>

namespace pleat::detail::python {
namespace {

using code = nanobind::dlpack::dtype_code;

std::optional<code> code_of(int type) {
  if (PyTypeNum_ISEXTENDED(type) || type == NPY_LONGDOUBLE || type == NPY_CLONGDOUBLE) return {};
  if (PyTypeNum_ISFLOAT(type)) return code::Float;
  if (PyTypeNum_ISSIGNED(type)) return code::Int;
  if (PyTypeNum_ISUNSIGNED(type)) return code::UInt;
  if (PyTypeNum_ISCOMPLEX(type)) return code::Complex;
  if (PyTypeNum_ISBOOL(type)) return code::Bool;
  return {};
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nanobind::python_error();
}

std::optional<tensor> numpy_tensor(nanobind::handle given, bool is_written, std::pmr::memory_resource& memory) {
  if (!PyArray_CheckExact(given.ptr())) return {};
  auto* const array = reinterpret_cast<PyArrayObject*>(given.ptr());
  const std::optional<code> kind = code_of(PyArray_TYPE(array));
  if (!kind || !PyArray_ISNOTSWAPPED(array) || (is_written && !PyArray_ISWRITEABLE(array))) return {};

  const auto size = static_cast<unsigned>(PyArray_ITEMSIZE(array));  // A power of two.
  const auto axes = static_cast<std::size_t>(PyArray_NDIM(array));
  int64* const shape = std::pmr::polymorphic_allocator<int64>(&memory).allocate(2 * axes);
  int64* const strides = shape + axes;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const int64 bytes = PyArray_STRIDES(array)[axis];
    if ((bytes & (size - 1)) != 0) return {};
    shape[axis] = PyArray_DIMS(array)[axis];
    strides[axis] = bytes >> std::countr_zero(size);
  }
  const number_type type{static_cast<std::uint8_t>(*kind), static_cast<std::uint8_t>(8 * size), 1};
  return tensor{PyArray_DATA(array), type, {shape, axes}, strides, on_host};
}

}  // namespace pleat::detail::python
