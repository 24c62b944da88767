"""Calls on JAX's arrays, through its foreign function interface."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import CustomVJPPrimal, SymbolicZero

from . import _native
from .shapes import Asked, output_shapes
from .signature import Argument, Options, Shape, Signature


class Call(NamedTuple):
    """All of a call but its arrays."""

    signature: Signature
    shapes: tuple[Shape, ...]
    options: Options


@cache
def target_for(signature: Signature) -> str:
    name = f"pleat_{signature.key}"
    jax.ffi.register_ffi_target(name, _native.xla_handler_for_cpu, platform="cpu")
    jax.ffi.register_ffi_target(name, _native.xla_handler_for_cuda, platform="CUDA")
    return name


def call_xla(call: Call, arrays: Sequence[Any], results: Sequence[Any], wanted: int) -> list[jax.Array]:
    """`wanted` is as in python/src/xla_calls.cpp."""
    custom_call = jax.ffi.ffi_call(target_for(call.signature), list(results), vmap_method="sequential")
    options = call.options
    return list(
        custom_call(
            *arrays,
            key=call.signature.key,
            wanted=np.uint64(wanted),
            threads=np.int32(options.threads),
            steps=np.int32(options.steps),
            first_step=np.int32(options.first_step),
            memory=np.uint64(options.memory),
        )
    )


def result_type(signature: Signature, wanted: Argument, shape: Shape) -> jax.ShapeDtypeStruct:
    dtype = jnp.dtype(wanted.dtype)
    if jax.dtypes.canonicalize_dtype(dtype) != dtype:
        raise TypeError(f"{signature.name}: {wanted.name} holds {dtype}, which needs JAX's option jax_enable_x64")
    return jax.ShapeDtypeStruct(shape, dtype)


def forward(call: Call, *arrays: Any) -> list[jax.Array]:
    outputs = zip(call.signature.outputs, call.shapes, strict=True)
    return call_xla(call, arrays, [result_type(call.signature, each, shape) for each, shape in outputs], 0)


def forward_and_save(call: Call, *given: CustomVJPPrimal) -> tuple[list[jax.Array], Any]:
    """Saves the arguments, and again by position those whose gradients are wanted."""
    arrays = [each.value for each in given]
    wanted = {at: each.value for at, each in enumerate(given) if each.perturbed and is_inexact(each.value)}
    for at in wanted:
        call.signature.check_has_gradient(at, "pass it through jax.lax.stop_gradient")
    return forward(call, *arrays), (arrays, wanted)


def is_inexact(array: Any) -> bool:
    return bool(jnp.issubdtype(jnp.result_type(array), jnp.inexact))


def cotangent_for_pleat(output: Argument, shape: Shape, given: Any) -> jax.Array:
    """JAX's cotangent of a complex number is the conjugate of pleat's."""
    if isinstance(given, SymbolicZero) or not output.is_inexact:
        return jnp.zeros(shape, output.dtype)
    return jnp.conj(given)


def gradient_for_jax(gradient: jax.Array, argument: Any) -> jax.Array:
    """A param may be given as another type of number than it is declared with."""
    own = jnp.conj(gradient) if jnp.iscomplexobj(argument) else jnp.real(gradient)
    return own.astype(jnp.result_type(argument))


def backward(call: Call, saved: Any, given: Sequence[Any]) -> tuple[jax.Array | None, ...]:
    signature = call.signature
    arrays, wanted = saved
    positions = [at for at in signature.differentiated if at in wanted]
    if not positions:
        return (None,) * len(arrays)
    bits = sum(1 << signature.differentiated.index(at) for at in positions)
    cotangents = map(cotangent_for_pleat, signature.outputs, call.shapes, given)
    results = [result_type(signature, signature.arguments[at], jnp.shape(arrays[at])) for at in positions]
    gradients = dict(zip(positions, call_xla(call, [*arrays, *cotangents], results, bits), strict=True))
    return tuple(gradient_for_jax(gradients[at], each) if at in gradients else None for at, each in enumerate(arrays))


differentiable = jax.custom_vjp(forward, nondiff_argnums=(0,))
differentiable.defvjp(forward_and_save, backward, symbolic_zeros=True)


def as_array(signature: Signature, wanted: Argument, given: Any) -> jax.Array:
    if isinstance(given, jax.Array):
        return given
    if not wanted.is_param:
        return jnp.asarray(given, wanted.dtype if wanted.rank == 0 and wanted.is_inexact else None)
    if wanted.is_inexact or any(isinstance(each, jax.Array) for each in jax.tree.leaves(given)):
        return jnp.asarray(given)
    # JAX would cut an integer down to 32 bits with a sign.
    exact = np.asarray(given)
    narrowed = exact.astype(jax.dtypes.canonicalize_dtype(wanted.dtype))
    if exact.dtype.kind != "f" and not np.array_equal(narrowed, exact):
        raise ValueError(f"{signature.name}: {wanted.name} is {narrowed.dtype} in JAX, which cannot hold {given}")
    return jnp.asarray(exact if exact.dtype.kind == "f" else narrowed)


def compute(signature: Signature, arguments: Sequence[Any], asked: Asked, options: Options) -> list[Any]:
    if any(isinstance(each, jax.core.Tracer) for each in options):
        raise TypeError(f"{signature.name}: {', '.join(Options._fields)} must be static under jax.jit")
    arrays = [as_array(signature, each, given) for each, given in zip(signature.arguments, arguments, strict=True)]
    shapes = tuple(output_shapes(signature, arrays, asked, options.steps))
    return list(differentiable(Call(signature, shapes, options), *arrays))


def write(signature: Signature, arguments: Sequence[Any], out: Sequence[Any], options: Options) -> None:
    raise TypeError(f"{signature.name}: JAX's arrays cannot be written, so there is no out=; give shape= instead")
