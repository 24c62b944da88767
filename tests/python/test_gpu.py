"""Arrays in CUDA memory, on the simulated device. PyTorch and JAX cannot use that, so their own parts are not run."""

import ctypes
import importlib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pleat

pytestmark = pytest.mark.skipif(shutil.which("nvcc") is None, reason="it needs nvcc")

DLPACK_CUDA = 2
DEFAULT_COPY = 4  # cudaMemcpyDefault
NON_BLOCKING = 1  # cudaStreamNonBlocking


class Placement(ctypes.Structure):
    """The start of a DLTensor."""

    _fields_ = [("data", ctypes.c_void_p), ("device_type", ctypes.c_int), ("device_id", ctypes.c_int)]


class DeviceArray:
    def __init__(self, cuda: ctypes.CDLL, values: Any) -> None:
        self.cuda = cuda
        self.host = np.array(values, np.float32)
        self.memory = ctypes.c_void_p()
        self.size = ctypes.c_size_t(self.host.nbytes)
        assert cuda.cudaMalloc(ctypes.byref(self.memory), self.size) == 0
        assert cuda.cudaMemcpy(self.memory, self.host.ctypes, self.size, DEFAULT_COPY) == 0

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self.host.__dlpack__()
        pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = Placement.from_address(pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor"))
        tensor.data, tensor.device_type = self.memory.value, DLPACK_CUDA
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, 0

    def values(self) -> np.ndarray:
        assert self.cuda.cudaMemcpy(self.host.ctypes, self.memory, self.size, DEFAULT_COPY) == 0
        return self.host


@pytest.fixture(scope="module")
def built(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("on_gpu")
    project = Path(__file__).parent / "simulated_gpu"
    settings = [f"-DCMAKE_PREFIX_PATH={pleat.cmake_prefix()}", f"-DPython_EXECUTABLE={sys.executable}"]
    subprocess.run(["cmake", "-S", project, "-B", folder, "-DCMAKE_CUDA_ARCHITECTURES=80", *settings], check=True)
    subprocess.run(["cmake", "--build", folder, "--parallel", "2"], check=True)
    return folder


@pytest.fixture(scope="module")
def on_gpu(built: Path) -> Iterator[ModuleType]:
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(built)
        yield importlib.import_module("on_gpu")


@pytest.fixture(scope="module")
def cuda(built: Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(built / "on_gpu" / "_libraries" / "plain.bin"))


PHOTO = np.arange(12, dtype=np.float32).reshape(3, 4)
SHIFTED = np.pad(PHOTO[:, 1:], ((0, 0), (0, 1)))


def test_the_arrays_say_where_a_call_runs(on_gpu: ModuleType, cuda: ctypes.CDLL) -> None:
    assert_array_equal(on_gpu.shift(PHOTO, 2), 2 * SHIFTED)
    for gain in (2, DeviceArray(cuda, 2)):
        out = on_gpu.shift(DeviceArray(cuda, PHOTO), gain, out=DeviceArray(cuda, 0 * PHOTO))
        assert_array_equal(out.values(), 2 * SHIFTED)
    state = DeviceArray(cuda, [1, 2])
    assert_array_equal(on_gpu.count_up(state, steps=5, out=state).values(), [11, 12])


def test_a_gradient_is_queued_on_the_stream_that_it_is_given(on_gpu: ModuleType, cuda: ctypes.CDLL) -> None:
    runtime = sys.modules["on_gpu._runtime.signature"]
    (signature,) = (each for each in runtime.SIGNATURES.values() if each.name == "shift")
    stream = ctypes.c_void_p()
    assert cuda.cudaStreamCreateWithFlags(ctypes.byref(stream), NON_BLOCKING) == 0
    d_gain = DeviceArray(cuda, 0)
    given = (DeviceArray(cuda, PHOTO), 2.0, DeviceArray(cuda, np.ones((3, 4))), None, d_gain)
    sys.modules["on_gpu._runtime._native"].run_gradient(signature.handle, given, 0, 1, 0, 0, stream.value)
    assert d_gain.values() == 0  # The simulated device runs a stream only when something waits for it.
    assert cuda.cudaStreamSynchronize(stream) == 0
    assert d_gain.values() == SHIFTED.sum()


def test_arrays_in_the_wrong_place_are_refused(on_gpu: ModuleType, filters: ModuleType, cuda: ctypes.CDLL) -> None:
    photo = DeviceArray(cuda, PHOTO)
    with pytest.raises(ValueError, match="out is on the host, but in_ is on CUDA device 0"):
        on_gpu.shift(photo, 2, out=PHOTO.copy())
    with pytest.raises(TypeError, match="in_ is on a GPU, where only PyTorch and JAX can make the outputs; give out="):
        on_gpu.shift(photo, 2)
    with pytest.raises(ValueError, match="the function has no GPU kernels; define it in a .cu file"):
        filters.blur(photo, 2, out=DeviceArray(cuda, PHOTO))
