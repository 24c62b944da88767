"""Calls on PyTorch's tensors."""

import subprocess
import sys
from types import ModuleType
from typing import Any

import numpy as np
import pytest
import references
import torch
from conftest import DEFINITIONS
from torch.testing import assert_close


def leaf(*shape: int, dtype: torch.dtype = torch.float64) -> torch.Tensor:
    return torch.rand(shape, dtype=dtype, requires_grad=True)


@pytest.fixture(autouse=True)
def seeded() -> None:
    torch.manual_seed(1)
    torch.compiler.reset()


def test_a_tensor_gives_a_tensor_with_gradients(filters: ModuleType) -> None:
    photo, gain = leaf(40, 30, dtype=torch.float32), leaf()
    result, expected = filters.blur(photo.T, gain), references.blur(photo.T, gain)
    assert_close(result, expected)
    for loss in (torch.sum, lambda a: (a * a).mean()):
        own = torch.autograd.grad(loss(result), (photo, gain), retain_graph=True)
        assert_close(own, torch.autograd.grad(loss(expected), (photo, gain), retain_graph=True), rtol=1e-4, atol=1e-6)


def test_other_arguments_may_be_numbers_or_numpy_arrays(filters: ModuleType) -> None:
    photo, gain = np.ones((3, 4), np.float32), leaf()
    filters.blur(photo, gain).sum().backward()
    assert gain.grad == pytest.approx(12)
    assert_close(filters.blur_doubles(torch.ones(2, 2, dtype=torch.float64), 0.1), torch.full((2, 2), 0.1, dtype=float))
    assert filters.ramp(torch.tensor(3), 2**31, shape=2).tolist() == [3, 2**31 + 3]
    with pytest.raises(ValueError, match="first_value is uint8, which cannot hold 300"):
        filters.ramp(300, torch.tensor(1), shape=2)


@pytest.mark.parametrize("wanted", [(True, True), (True, False), (False, True)])
@pytest.mark.parametrize("name", ["blur_doubles", "measure", "scale_rows", "turn"])
def test_gradcheck(filters: ModuleType, name: str, wanted: tuple[bool, bool]) -> None:
    arguments: Any = {
        "blur_doubles": (leaf(4, 19), leaf()),
        "measure": (leaf(5), leaf(5), 0.5),
        "scale_rows": (leaf(3, 2, 3), leaf(2)),
        "turn": (leaf(5, dtype=torch.complex128), leaf(dtype=torch.complex128)),
    }[name]
    for each, is_wanted in zip(arguments, wanted, strict=False):
        each.requires_grad_(is_wanted)
    function = (lambda *given: filters.measure(*given)[:2]) if name == "measure" else getattr(filters, name)
    assert torch.autograd.gradcheck(function, arguments)


@pytest.mark.parametrize(
    "wanted", [(True, True, True), (True, False, False), (False, True, False), (False, False, True)]
)
def test_gradcheck_through_time(simulations: ModuleType, wanted: tuple[bool, ...]) -> None:
    arguments = [each.requires_grad_(flag) for each, flag in zip((leaf(6), leaf(6), leaf()), wanted, strict=True)]
    assert torch.autograd.gradcheck(lambda *given: simulations.diffuse(*given, steps=5, first_step=2), arguments)


def test_the_gradient_of_channels_that_come_first(filters: ModuleType) -> None:
    planes, mix = leaf(3, 20, 50, dtype=torch.float32), leaf(2, 3, dtype=torch.float32)
    weights = torch.rand(2, 20, 50)
    result = filters.recolour(planes.permute(1, 2, 0), mix).permute(2, 0, 1)
    expected = torch.einsum("oc,chw->ohw", mix, planes)
    gradients = [torch.autograd.grad(each, (planes, mix), weights) for each in (result, expected)]
    assert_close(*gradients, rtol=1e-4, atol=1e-5)


def test_a_gradient_starts_where_its_input_does(filters: ModuleType) -> None:
    photo, weights = leaf(4, 6, dtype=torch.float32), torch.rand(3, 4)
    results = (filters.inner_differences(photo, shape=(3, 4)), photo.diff()[1:, 1:])
    assert_close(*(torch.autograd.grad(each, photo, weights) for each in results))


def test_short_floats(filters: ModuleType) -> None:
    halves = leaf(9, dtype=torch.float16)
    filters.halve(halves).sum().backward()
    assert_close(halves.grad, torch.full_like(halves, 0.5))


def test_opcheck(filters: ModuleType, simulations: ModuleType) -> None:
    photo = leaf(5, 6, dtype=torch.float32)
    calls = [
        (filters.blur, (photo, leaf(dtype=torch.float32)), {}),
        (filters.differences, (photo.detach(),), {"shape0": [5, 5]}),
        (filters.measure, (leaf(5), leaf(5), leaf().detach()), {}),
        (simulations.diffuse, (leaf(6), leaf(6), leaf()), {"steps": 3}),
    ]
    for function, arguments, keywords in calls:
        assert set(torch.library.opcheck(function.torch_operator(), arguments, keywords).values()) == {"SUCCESS"}


@pytest.mark.parametrize("dynamic", [False, True])
def test_torch_compile_makes_one_graph(filters: ModuleType, simulations: ModuleType, dynamic: bool) -> None:
    def loss(photo: torch.Tensor, mix: torch.Tensor, gain: float) -> torch.Tensor:
        mixed = filters.recolour(photo, mix, shape=(photo.shape[0] - 1, photo.shape[1]))
        line = filters.blur(mixed[..., 1].sin(), gain)[0].double()
        last, heard = simulations.diffuse(line, line, 0.1, steps=4)
        return last.square().sum() + heard.sum()

    compiled = torch.compile(loss, fullgraph=True, dynamic=dynamic, backend="inductor" if dynamic else "aot_eager")
    for size, gain in ((6, 2.0), (9, 0.5)):
        photo, mix = leaf(size, 7, 3, dtype=torch.float32), leaf(2, 3, dtype=torch.float32)
        losses = [function(photo, mix, gain) for function in (compiled, loss)]
        assert_close(*losses, rtol=1e-5, atol=0)
        assert_close(*(torch.autograd.grad(each, (photo, mix)) for each in losses), rtol=1e-4, atol=1e-5)


def test_the_first_call_may_be_a_compiled_one(filters: ModuleType) -> None:
    program = f"""
import pleat
filters = pleat.load({str(DEFINITIONS / "filters.cpp")!r}, flags=["-Wall", "-Wextra", "-Werror"])
import torch
print(torch.compile(filters.blur, fullgraph=True, backend="eager")(torch.ones(2, 2), 3.0).sum().item())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("12.0\n", "")


def test_out_is_written_in_place(filters: ModuleType) -> None:
    photo, out = torch.rand(4, 5), torch.zeros(5, 4).T
    factor = leaf(dtype=torch.float32)
    earlier = (factor * out).sum()
    assert filters.blur(photo, 2.0, out=out) is out
    assert_close(out, references.blur(photo, 2.0))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        earlier.backward()

    colours, planes = torch.rand(4, 5, 3), torch.zeros(2, 4, 5)
    filters.recolour(colours, torch.eye(2, 3), out=planes.permute(1, 2, 0))
    assert_close(planes, colours.permute(2, 0, 1)[:2])

    z = torch.rand(3, dtype=torch.complex128)
    assert_close(filters.turn(z.conj(), 1, out=torch.zeros_like(z)), z.conj() ** 2)


def test_a_derivative_that_is_missing_is_an_error_and_not_zero(filters: ModuleType) -> None:
    photo = leaf(3, 3)
    with pytest.raises(TypeError, match=r"measure has no gradient in offset; name it in m.def<...>, or detach\(\) it"):
        filters.measure(leaf(3), leaf(3), leaf())[1].backward()
    with pytest.raises(RuntimeError, match="out= has no gradient"):
        filters.blur_doubles(photo, 1, out=torch.zeros_like(photo))
    with pytest.raises(NotImplementedError, match="no forward-mode derivative"):
        torch.func.jvp(lambda a: filters.blur_doubles(a, 1), (photo.detach(),), (photo.detach(),))
    with pytest.raises(RuntimeError, match="no autograd formula"):
        (first,) = torch.autograd.grad(filters.measure(photo[0], photo[1], 0)[1], photo, create_graph=True)
        first.sum().backward()
