"""Calls on NumPy's arrays, and on others that have DLPack."""

import inspect
import os
import signal
import threading
import time
import tracemalloc
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import pytest
import references
from numpy.random import Generator
from numpy.testing import assert_allclose, assert_array_equal

LAYOUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "dense": lambda a: a,
    "by columns": np.asfortranarray,
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "spaced": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "planar": lambda a: np.moveaxis(np.moveaxis(a, -1, 0).copy(), 0, -1),
}


class OnlyDLPack:
    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __dlpack__(self, **options: Any) -> Any:
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (37, 1), (5, 83), (0, 4)])
def test_any_strides_give_the_same_values(filters: ModuleType, random: Generator, layout: str, shape: Any) -> None:
    photo = LAYOUTS[layout](random.random(shape, np.float32))
    expected = references.blur(photo, 2)
    result = filters.blur(photo, 2.0)
    assert type(result) is np.ndarray and result.dtype == np.float32
    assert_allclose(result, expected, rtol=1e-5)

    out = LAYOUTS[layout](np.zeros(shape, np.float32))
    assert filters.blur(photo, 2.0, out=out) is out
    assert_allclose(out, expected, rtol=1e-5)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 1), (4, 3), (70, 300)])
def test_a_vec_is_a_last_axis_in_any_strides(filters: ModuleType, random: Generator, layout: str, shape: Any) -> None:
    photo = LAYOUTS[layout](random.random((*shape, 3), np.float32))
    mix = random.random((2, 3))
    assert_allclose(filters.recolour(photo, mix), photo @ mix.T, rtol=1e-5)
    out = LAYOUTS[layout](np.zeros((*shape, 2), np.float32))
    filters.recolour(photo, mix.tolist(), out=out)
    assert_allclose(out, photo @ mix.T, rtol=1e-5)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_mat_is_indexed_by_row_and_column(filters: ModuleType, random: Generator, layout: str) -> None:
    matrices = LAYOUTS[layout](random.random((9, 2, 3)))
    expected = matrices * [[2], [5]]
    assert_array_equal(filters.scale_rows(matrices, (2, 5)), expected)
    out = LAYOUTS[layout](np.zeros((9, 2, 3)))
    filters.scale_rows(matrices, np.array([2, 5], np.int8), out=out)
    assert_array_equal(out, expected)


def test_complex_numbers_and_short_floats(filters: ModuleType, random: Generator) -> None:
    z = (random.random(40) + 1j * random.random(40))[::2]
    for by in (1 + 2j, 3.0, 3, np.complex64(2j), np.float32(2)):
        assert_allclose(filters.turn(z, by), by * z * z)
    halves = random.random(33).astype(np.float16)
    assert_array_equal(filters.halve(halves), halves / 2, strict=True)


def test_nothing_is_copied(filters: ModuleType) -> None:
    photo = np.broadcast_to(np.ones((1, 1000), np.float32), (1000, 1000)).T  # It is read-only too.
    out = np.zeros((2000, 1000), np.float32)[::-2]
    tracemalloc.start()
    filters.blur(photo, 2, out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100_000
    assert_allclose(out, 2, rtol=1e-6)


def test_anything_with_dlpack_will_do(filters: ModuleType, random: Generator) -> None:
    photo = random.random((4, 6), np.float32)
    assert_array_equal(filters.blur(OnlyDLPack(photo), OnlyDLPack(np.array(2.0))), filters.blur(photo, 2.0))
    out = np.zeros_like(photo)
    filters.blur(photo, 2.0, out=OnlyDLPack(out))
    assert_array_equal(out, filters.blur(photo, 2.0))


def test_arguments_go_by_name(filters: ModuleType, random: Generator) -> None:
    photo = random.random((4, 6), np.float32)
    assert_array_equal(filters.blur(gain=2, in_=photo, threads=1), filters.blur(photo, np.float32(2)))
    assert_array_equal(filters.ramp(first_value=255, shape_=2**31, shape=3), [255, 2**31 + 255, 255])


def test_several_outputs_are_a_tuple(filters: ModuleType, random: Generator) -> None:
    values, weights = random.normal(size=(2, 7))
    for offset in (0.5, np.array(0.5)):
        weighted, total, is_positive = filters.measure(values, weights, offset)
        assert_allclose(weighted, weights * np.sin(values) + 0.5)
        assert_allclose(total, np.array(weighted @ weighted), strict=True)
        assert_array_equal(is_positive, values > 0, strict=True)
    assert [each.shape for each in filters.measure(values, weights, 0, shape=[(2,), None, 3])] == [(2,), (), (3,)]
    assert [each.shape for each in filters.measure(values, weights, 0, shape=(4,))] == [(4,), (), (4,)]


def test_a_shape_may_leave_out_the_axis_of_a_vec(filters: ModuleType) -> None:
    for shape in ((2, 4), (2, 4, 2)):
        assert filters.recolour(np.ones((5, 5, 3), np.float32), np.eye(2, 3), shape=shape).shape == (2, 4, 2)


def test_arrays_start_where_the_module_says(filters: ModuleType, random: Generator) -> None:
    photo = random.random((4, 6), np.float32)
    assert_array_equal(filters.inner_differences(photo, shape=(3, 4)), np.diff(photo)[1:, 1:])


def test_a_function_describes_itself(filters: ModuleType) -> None:
    assert list(inspect.signature(filters.blur).parameters) == ["in_", "gain", "shape", "out", "threads"]
    assert filters.blur.__doc__.startswith('Takes the mean of each 3 x 3 "box".')
    assert "photo: float32[:, :, 3], with a gradient" in filters.recolour.__doc__
    assert filters.__name__ == filters.blur.__module__ == "filters"


PHOTO = np.ones((5, 8), np.float32)
READ_ONLY = np.broadcast_to(PHOTO.copy(), PHOTO.shape)
UNALIGNED = np.frombuffer(bytearray(161), np.float32, offset=1).reshape(5, 8)
PACKED = np.zeros((5, 8), [("x", "f4"), ("flag", "u1")])
VALUES = np.ones(3)

MISTAKES: list[tuple[Callable[[Any], Any], type[Exception], str]] = [
    (lambda m: m.differences(PHOTO), ValueError, "differences: in_ has [0, 8) along axis 1, but [0, 9) is needed"),
    (lambda m: m.differences(PHOTO, shape=(6, 7)), ValueError, "in_ has [0, 5) along axis 0, but [0, 6) is needed"),
    (lambda m: m.blur(PHOTO.astype(float), 1), TypeError, "blur: in_ holds float32, but is given float64"),
    (lambda m: m.blur(PHOTO.astype(">f4"), 1), TypeError, "in_ holds float32, but is given an array of >f4"),
    (lambda m: m.blur(PACKED["x"], 1), TypeError, "an array of float32 that DLPack cannot describe"),
    (lambda m: m.blur(PHOTO[0], 1), ValueError, "in_ takes a shape of length 2, but is given (8,)"),
    (lambda m: m.blur(PHOTO.tolist(), 1), TypeError, "in_ takes an array, but is given list"),
    (lambda m: m.blur(None, 1), TypeError, "in_ takes an array, but is given NoneType"),
    (lambda m: m.blur(UNALIGNED, 1), ValueError, "in_ is not aligned to 4 bytes"),
    (lambda m: m.blur(PHOTO, PHOTO), ValueError, "gain takes a shape of length 0, but is given (5, 8)"),
    (lambda m: m.blur(PHOTO, "2"), TypeError, "gain holds float32, but is given an array of <U1"),
    (lambda m: m.blur(PHOTO, 2j), TypeError, "gain is float32, but is given complex128"),
    (lambda m: m.blur(PHOTO), TypeError, "blur() missing 1 required positional argument: 'gain'"),
    (lambda m: m.blur(PHOTO, 1, out=PHOTO), ValueError, "overlaps in_ at"),
    (lambda m: m.blur(PHOTO, 1, out=READ_ONLY), ValueError, "out is written, but is given a read-only array"),
    (lambda m: m.blur(PHOTO, 1, out=np.ones((5, 8))), TypeError, "out holds float32, but is given float64"),
    (lambda m: m.blur(PHOTO, 1, out=PHOTO, shape=(5, 8)), TypeError, "give shape= or out=, not both"),
    (lambda m: m.blur(PHOTO, 1, shape=5), ValueError, "output out takes a shape of length 2, but is given (5,)"),
    (lambda m: m.blur(PHOTO, 1, shape=(-1, 2)), ValueError, "negative shape"),
    (lambda m: m.blur(PHOTO, 1, shape=(2**31, 0)), ValueError, "out ends at 2147483648 along axis 0"),
    (lambda m: m.blur(PHOTO, 1, threads=-1), ValueError, "threads is -1; give from 0"),
    (lambda m: m.blur(PHOTO, 1, threads=None), TypeError, "threads is None; give an integer"),
    (lambda m: m.measure(VALUES, VALUES, 0, out=VALUES), ValueError, "out= has 1 arrays, for 3 outputs"),
    (lambda m: m.ramp(1, 1), TypeError, "no input has the rank of output out; give shape= or out="),
    (lambda m: m.ramp(256, 1, shape=1), ValueError, "first_value is uint8, which cannot hold 256"),
    (lambda m: m.ramp(1, np.int64(-1), shape=1), ValueError, "shape_ is uint32, which cannot hold -1"),
    (lambda m: m.ramp(1, 2**70, shape=1), ValueError, "shape_ is uint32, which cannot hold 1.18"),
    (lambda m: m.ramp(1.0, 1, shape=1), TypeError, "first_value is uint8, but is given a float"),
    (lambda m: m.recolour(np.ones((2, 2, 4), "f"), np.eye(2, 3)), ValueError, "ends in 3, but is given (2, 2, 4)"),
    (lambda m: m.recolour(np.ones((2, 2, 3), "f"), np.eye(3, 2)), ValueError, "ends in (2, 3), but is given (3, 2)"),
    (lambda m: m.scale_rows(np.ones((1, 2, 3)), 2.0), ValueError, "scales takes a shape of length 1 that ends in 2"),
]


@pytest.mark.parametrize(("mistake", "kind", "message"), MISTAKES, ids=[each[2] for each in MISTAKES])
def test_an_error_names_its_cause(filters: ModuleType, mistake: Any, kind: type[Exception], message: str) -> None:
    with pytest.raises(kind) as raised:
        mistake(filters)
    assert message in str(raised.value)
    assert (PHOTO == 1).all()


def test_time_steps(simulations: ModuleType, random: Generator) -> None:
    u, source = random.random((2, 20))
    expected, heard = references.diffuse(np, u, source, 0.2, 9)
    last, traces = simulations.diffuse(u, source, 0.2, steps=9)
    assert_allclose(last, expected)
    assert_allclose(traces, heard)

    # In two runs, in place.
    simulations.diffuse(u, source, 0.2, steps=4, out=(u, traces[:4]))
    _, later = simulations.diffuse(u, source, 0.2, steps=5, first_step=4, out=(u, np.zeros(5)))
    assert_array_equal(u, last)
    assert_array_equal(later, traces[4:])

    with pytest.raises(TypeError, match="required keyword-only argument: 'steps'"):
        simulations.diffuse(u, source, 0.2)
    with pytest.raises(ValueError, match="steps is -1"):
        simulations.diffuse(u, source, 0.2, steps=-1)
    with pytest.raises(ValueError, match=r"heard has \[0, 9\) along axis 0, but the steps are \[0, 4\)"):
        simulations.diffuse(u, source, 0.2, steps=4, out=(u, traces))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(3, 7), (700, 900)])
def test_carried_vecs_in_any_strides(simulations: ModuleType, random: Generator, layout: str, shape: Any) -> None:
    u = LAYOUTS[layout](random.random((*shape, 2), np.float32))
    expected = u.copy()
    for _ in range(11):
        expected = np.stack([np.pad(expected[:, 1:, 1], ((0, 0), (0, 1)), "edge"), expected[..., 0] / 2], axis=-1)
    assert_array_equal(simulations.decay(u, steps=11), expected)
    assert_array_equal(simulations.decay(u, steps=11, out=u), expected)


def test_a_function_has_the_settings_that_it_was_defined_with(simulations: ModuleType) -> None:
    assert not simulations.decay(np.full((1, 1, 2), 2e-38, np.float32), steps=1)[0, 0, 1]


def test_another_thread_runs_during_a_call_and_can_interrupt_it(simulations: ModuleType) -> None:
    u = np.ones((300, 300, 2), np.float32)

    def interrupt_once_started() -> None:
        time.sleep(0.2)  # It wakes only if the call has released the GIL.
        os.kill(os.getpid(), signal.SIGINT)

    other = threading.Thread(target=interrupt_once_started)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        other.start()
        simulations.decay(u, steps=2**31 - 2)  # It would take days.
    signal.signal(signal.SIGINT, previous)
    other.join()
