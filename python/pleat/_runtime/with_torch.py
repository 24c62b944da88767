"""Calls on PyTorch's tensors, as an operator with autograd."""

import threading
from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from . import _native
from .shapes import Asked, output_shapes
from .signature import SIGNATURES, Argument, Options, Signature

NAMESPACE = "pleat"
OPTIONS_SCHEMA = ", ".join(f"SymInt {name}={value}" for name, value in Options()._asdict().items())

_registering = threading.Lock()


def device_of(signature: Signature, tensors: Sequence[torch.Tensor]) -> torch.device:
    """That of the first input; or if there is none, of the first param."""
    inputs = [tensor for each, tensor in zip(signature.arguments, tensors, strict=True) if not each.is_param]
    return [*inputs, *tensors][0].device


def side_by_side(wanted: Sequence[Argument], tensors: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """Kernels need the numbers of a vec to be adjacent."""
    return [
        tensor.contiguous() if each.last_axis and tensor.stride()[-1:] != (1,) else tensor
        for each, tensor in zip(wanted, tensors, strict=False)
    ]


def run(
    entry: Any, signature: Signature, read: Sequence[torch.Tensor], written: Sequence[Any], options: Options
) -> None:
    """What is read is the arguments, and for a gradient the cotangents."""
    tensors = [*side_by_side((*signature.arguments, *signature.outputs), read), *written]
    device = next(tensor.device for tensor in written if tensor is not None)
    stream = torch.cuda.current_stream(device).cuda_stream if device.type == "cuda" else 0
    capsules = tuple(None if tensor is None else to_dlpack(tensor) for tensor in tensors)
    threads = options.threads or torch.get_num_threads()
    entry(signature.handle, capsules, threads, options.steps, options.first_step, options.memory, stream)


def empty(wanted: Argument, shape: Sequence[int], device: torch.device) -> torch.Tensor:
    return torch.empty(shape, dtype=getattr(torch, wanted.dtype), device=device)


class Operator:
    """The parts of one function's operator, and of that of its gradient."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        tensors = "".join(f"Tensor arg{i}, " for i in range(len(signature.arguments)))
        shapes = "".join(f"SymInt[]? shape{i}=None, " for i in range(len(signature.outputs)))
        results = ", ".join(["Tensor"] * len(signature.outputs))
        schema = f"({tensors}*, {shapes}{OPTIONS_SCHEMA}) -> ({results})"
        forward = torch.library.custom_op(f"{NAMESPACE}::{signature.key}", self.forward, mutates_args=(), schema=schema)
        forward.register_fake(self.new_outputs)
        forward.register_autograd(self.backward, setup_context=self.save)

        schema = f"(Tensor[] arguments, Tensor[] cotangents, int[] wanted, *, {OPTIONS_SCHEMA}) -> Tensor[]"
        name = f"{NAMESPACE}::{signature.key}_gradient"
        self.gradient_operator = torch.library.custom_op(name, self.gradient, mutates_args=(), schema=schema)
        self.gradient_operator.register_fake(self.new_gradients)

    @staticmethod
    def options_in(keywords: dict[str, Any]) -> Options:
        return Options(**{name: keywords[name] for name in Options._fields if name in keywords})

    def new_outputs(self, *arguments: torch.Tensor, **keywords: Any) -> Any:
        asked = [keywords.get(f"shape{i}") for i in range(len(self.signature.outputs))]
        shapes = output_shapes(self.signature, arguments, asked, self.options_in(keywords).steps)
        device = device_of(self.signature, arguments)
        out = tuple(empty(each, shape, device) for each, shape in zip(self.signature.outputs, shapes, strict=True))
        return out[0] if len(out) == 1 else out

    def forward(self, *arguments: torch.Tensor, **keywords: Any) -> Any:
        results = self.new_outputs(*arguments, **keywords)
        out = results if isinstance(results, tuple) else (results,)
        run(_native.run, self.signature, arguments, out, self.options_in(keywords))
        return results

    def new_gradients(
        self, arguments: list[torch.Tensor], cotangents: list[torch.Tensor], wanted: list[int], **options: int
    ) -> list[torch.Tensor]:
        device = device_of(self.signature, arguments)
        return [empty(self.signature.arguments[at], arguments[at].shape, device) for at in wanted]

    def gradient(
        self, arguments: list[torch.Tensor], cotangents: list[torch.Tensor], wanted: list[int], **options: int
    ) -> list[torch.Tensor]:
        gradients = self.new_gradients(arguments, cotangents, wanted)
        by_position = dict(zip(wanted, gradients, strict=True))
        destinations = [by_position.get(at) for at in self.signature.differentiated]
        run(_native.run_gradient, self.signature, (*arguments, *cotangents), destinations, Options(**options))
        return gradients

    def save(
        self, ctx: Any, inputs: tuple[torch.Tensor, ...], keyword_only_inputs: dict[str, Any], output: Any
    ) -> None:
        ctx.save_for_backward(*inputs)
        ctx.options = self.options_in(keyword_only_inputs)

    def backward(self, ctx: Any, *cotangents: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        arguments = ctx.saved_tensors
        wanted = [at for at in range(len(arguments)) if ctx.needs_input_grad[at]]
        for at in wanted:
            self.signature.check_has_gradient(at, "detach() it")
        gradients = self.gradient_operator(list(arguments), list(cotangents), wanted, **ctx.options._asdict())
        by_position = {at: each.to(arguments[at].device) for at, each in zip(wanted, gradients, strict=True)}
        return tuple(by_position.get(at) for at in range(len(arguments)))


@torch.compiler.assume_constant_result
def register(key: str) -> bool:
    """torch.compile runs this as it traces, so the first call may be a compiled one."""
    with _registering:
        if not hasattr(getattr(torch.ops, NAMESPACE), key):
            Operator(SIGNATURES[key])
    return True


def operator(signature: Signature) -> Any:
    register(signature.key)
    return getattr(getattr(torch.ops, NAMESPACE), signature.key).default


def as_tensor(signature: Signature, wanted: Argument, given: Any) -> torch.Tensor:
    if isinstance(given, torch.Tensor):
        if forward_ad.unpack_dual(given).tangent is not None:
            raise NotImplementedError(f"{signature.name} has no forward-mode derivative; use backward()")
        return given
    # An integer keeps its own type, so that the call can tell if it does not fit.
    is_converted = wanted.rank == 0 and wanted.is_inexact
    return torch.as_tensor(given, dtype=getattr(torch, wanted.dtype) if is_converted else None)


def compute(signature: Signature, arguments: Sequence[Any], asked: Asked, options: Options) -> list[Any]:
    tensors = [as_tensor(signature, each, given) for each, given in zip(signature.arguments, arguments, strict=True)]
    shapes = {f"shape{i}": shape for i, shape in enumerate(asked)}
    results = operator(signature)(*tensors, **shapes, **dict(zip(Options._fields, options, strict=True)))
    return [results] if len(signature.outputs) == 1 else list(results)


def write(signature: Signature, arguments: Sequence[Any], out: Sequence[Any], options: Options) -> None:
    tensors = [as_tensor(signature, each, given) for each, given in zip(signature.arguments, arguments, strict=True)]
    targets = [torch.as_tensor(each) for each in out]
    if torch.is_grad_enabled() and any(each.requires_grad for each in (*tensors, *targets)):
        raise RuntimeError(f"{signature.name}: out= has no gradient, but a tensor requires one; use the result instead")
    write_in_place(signature, tensors, targets, options)


@torch.compiler.disable
def write_in_place(
    signature: Signature, tensors: list[torch.Tensor], targets: list[torch.Tensor], options: Options
) -> None:
    if any(each.is_conj() or each.is_neg() for each in targets):
        raise ValueError(f"{signature.name}: out= is a lazily conjugated or negated view; give a plain tensor")
    plain = [each.resolve_conj().resolve_neg() for each in tensors]
    written = side_by_side(signature.outputs, targets)
    run(_native.run, signature, plain, written, options)
    for target, own in zip(targets, written, strict=True):
        if own is not target:
            target.copy_(own)
    torch.autograd.graph.increment_version(targets)
