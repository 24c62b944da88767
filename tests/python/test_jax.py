"""Calls on JAX's arrays."""

from types import ModuleType
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import references
from jax.test_util import check_grads
from numpy.random import Generator
from numpy.testing import assert_allclose, assert_array_equal


def test_jit_grad_and_vmap(filters: ModuleType, random: Generator) -> None:
    photos, gains = jnp.asarray(random.random((3, 9, 21), np.float32)), jnp.array([1.0, 2.0, 3.0])
    assert isinstance(filters.blur(photos[0], 2), jax.Array)

    def results_with(blur: Any) -> Any:
        both = jax.value_and_grad(lambda photo, gain: jnp.sum(blur(photo, gain) ** 2), argnums=(0, 1))
        mapped_inside = jax.grad(lambda gain: jax.vmap(blur, (0, None))(photos, gain).std())
        return jax.tree.leaves([both(photos[0], 2.0), jax.jit(jax.vmap(both))(photos, gains), mapped_inside(2.0)])

    for own, expected in zip(results_with(filters.blur), results_with(references.blur), strict=True):
        assert_allclose(own, expected, rtol=1e-4, strict=True)


def test_it_is_a_custom_call_with_no_python_in_it(filters: ModuleType) -> None:
    text = jax.jit(jax.grad(lambda a: filters.blur(a, 2.0).var())).lower(jnp.ones((4, 4))).as_text()
    assert text.count("custom_call @pleat_blur") == 2
    assert "callback" not in text


@pytest.mark.parametrize("name", ["blur_doubles", "measure", "scale_rows", "turn"])
def test_gradients_agree_with_differences(filters: ModuleType, random: Generator, name: str) -> None:
    function, arguments = {
        "blur_doubles": (filters.blur_doubles, (random.random((4, 19)), 1.5)),
        "measure": (lambda a, b: filters.measure(a, b, 0.5)[1], (random.random(5), random.random(5))),
        "scale_rows": (filters.scale_rows, (random.random((3, 2, 3)), random.random(2))),
        "turn": (filters.turn, (random.random(5) + 1j * random.random(5), 1 - 2j)),
    }[name]
    with jax.enable_x64():
        first, second = map(jnp.asarray, arguments)
        check_grads(jax.jit(function), (first, second), order=1, modes=["rev"])
        check_grads(lambda a: function(jnp.asarray(a), second), (first,), order=1, modes=["rev"])
        check_grads(lambda b: function(first, b), (second,), order=1, modes=["rev"])


def test_time_steps(simulations: ModuleType, random: Generator) -> None:
    with jax.enable_x64():
        u, source = jnp.asarray(random.random((2, 12)))

        def gradient_with(diffuse: Any) -> Any:
            def loss(u: Any, rate: Any) -> Any:
                last, heard = diffuse(u, source, rate, steps=7, first_step=3)
                return last.sum() + heard @ heard

            return jax.jit(jax.grad(loss, argnums=(0, 1)))(u, 0.2)

        expected = gradient_with(lambda *given, **options: references.diffuse(jnp, *given, **options))
        for own, other in zip(gradient_with(simulations.diffuse), expected, strict=True):
            assert_allclose(own, other)


def test_integer_params_keep_their_values(filters: ModuleType) -> None:
    assert_array_equal(jax.jit(lambda start: filters.ramp(start, 2**31, shape=2))(3), [3, 2**31 + 3])
    with pytest.raises(ValueError, match="shape_ is uint32 in JAX, which cannot hold 4294967296"):
        filters.ramp(jnp.array(3), 2**32, shape=2)


def test_errors_name_their_causes(filters: ModuleType, simulations: ModuleType) -> None:
    photo = jnp.ones((5, 8))
    with pytest.raises(jax.errors.JaxRuntimeError, match=r"in_ has \[0, 8\) along axis 1, but \[0, 9\) is needed"):
        filters.differences(photo).block_until_ready()
    with pytest.raises(jax.errors.JaxRuntimeError, match="in_ holds float32, but is given int32"):
        filters.blur(photo.astype(int), 1).block_until_ready()
    with pytest.raises(TypeError, match="differences has no gradient in in_"):
        jax.grad(lambda a: filters.differences(a, shape=(5, 7)).sum())(photo)
    with pytest.raises(TypeError, match="needs JAX's option jax_enable_x64"):
        filters.blur_doubles(photo, 1)
    with pytest.raises(TypeError, match="there is no out="):
        filters.blur(photo, 1, out=photo)
    with pytest.raises(TypeError, match="must be static"):
        jax.jit(lambda steps: simulations.decay(jnp.ones((1, 1, 2)), steps=steps))(3)
