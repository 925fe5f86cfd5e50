"""NVRTC and the CUDA driver, through ctypes."""

import ctypes
import functools
import struct
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import torch

from .._errors import SystemFailure

_DRIVER = "libcuda.so.1"
# CUlaunchConfig. Packing it takes less time than ctypes does to convert as many arguments.
_CONFIG = struct.Struct("7IPPI0P")
# A CUlaunchAttribute of 72 bytes: CU_LAUNCH_ATTRIBUTE_COOPERATIVE, padding, and true.
_COOPERATIVE = (c_int * 18)(2, 0, 1)


def _nvrtc_paths() -> Iterator[str]:
    """PyTorch's own comes first, since the driver is known to suit it."""
    major = (torch.version.cuda or "").partition(".")[0]
    name = "libnvrtc.so.11.2" if major == "11" else f"libnvrtc.so.{major}"
    for folder in sys.path:
        yield from map(str, Path(folder).glob(f"nvidia/*/lib/{name}"))
    yield from (name, "libnvrtc.so")


@functools.cache
def _nvrtc() -> ctypes.CDLL:
    for path in _nvrtc_paths():
        with suppress(OSError):
            if Path(path).is_absolute():  # NVRTC opens this by name, and may not look beside itself
                for builtins in Path(path).parent.glob("libnvrtc-builtins.so.*"):
                    ctypes.CDLL(str(builtins))
            library = ctypes.CDLL(path)
            library.nvrtcGetErrorString.restype = c_char_p
            return library
    raise SystemFailure("CUDA tensors need NVRTC, and libnvrtc.so was not found")


def _call_nvrtc(name: str, *arguments: Any) -> None:
    status = getattr(_nvrtc(), f"nvrtc{name}")(*arguments)
    if status:
        raise SystemFailure(f"nvrtc{name} failed: {_nvrtc().nvrtcGetErrorString(status).decode()}")


def _read(program: c_void_p, part: str) -> bytes:
    size = c_size_t()
    _call_nvrtc(f"Get{part}Size", program, byref(size))
    data = ctypes.create_string_buffer(size.value)
    _call_nvrtc(f"Get{part}", program, data)
    return data.raw


@functools.lru_cache(maxsize=64)
def compile_image(source: str, capability: int) -> bytes:
    """Machine code for a capability such as 90; or PTX, for a GPU that is newer than NVRTC."""
    count = c_int()
    _call_nvrtc("GetNumSupportedArchs", byref(count))
    known = (c_int * count.value)()
    _call_nvrtc("GetSupportedArchs", known)
    nearest = max((each for each in known if each <= capability), default=capability)
    kind, part = ("sm", "CUBIN") if nearest == capability else ("compute", "PTX")
    options = (c_char_p * 1)(f"--gpu-architecture={kind}_{nearest}".encode())

    program = c_void_p()
    _call_nvrtc("CreateProgram", byref(program), source.encode(), b"loss.cu", 0, None, None)
    with ExitStack() as cleanup:
        cleanup.callback(_call_nvrtc, "DestroyProgram", byref(program))
        if _nvrtc().nvrtcCompileProgram(program, len(options), options):
            log = _read(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
            raise SystemFailure(f"NVRTC could not compile the loss:\n{log}")
        return _read(program, part)


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL(_DRIVER)


def _check(status: int) -> None:
    if status:
        message = c_char_p()
        _driver().cuGetErrorString(status, byref(message))
        raise SystemFailure(f"CUDA error {status}: {(message.value or b'unknown').decode()}")


def _public_stream(index: int) -> int:
    return int(torch.cuda.current_stream(index).cuda_stream)


# The public call builds an object, which takes as long as a launch.
_current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", _public_stream)


class Gpu:
    """A device's primary context, which is PyTorch's. A thread need not have it current."""

    def __init__(self, index: int) -> None:
        if not torch.version.cuda:
            raise SystemFailure("of GPUs, scree.torch runs only on NVIDIA's")
        properties = torch.cuda.get_device_properties(index)
        self.index = index
        self.capability: int = 10 * properties.major + properties.minor
        self.multiprocessors: int = properties.multi_processor_count
        self._driver = _driver()
        # It cannot block, so it need not let go of the interpreter's lock.
        self._get_current = ctypes.PyDLL(_DRIVER).cuCtxGetCurrent
        self._context = c_void_p()
        device = c_int()
        _check(self._driver.cuDeviceGet(byref(device), index))
        _check(self._driver.cuDevicePrimaryCtxRetain(byref(self._context), device))

    @contextmanager
    def _made_current(self) -> Iterator[None]:
        _check(self._driver.cuCtxPushCurrent_v2(self._context))
        try:
            yield
        finally:
            self._driver.cuCtxPopCurrent_v2(None)

    def load(self, source: str, *names: str) -> list[c_void_p]:
        """The module is never unloaded, since a captured graph may hold its kernels."""
        image = compile_image(source, self.capability)
        module = c_void_p()
        kernels = [c_void_p() for _ in names]
        with self._made_current():
            _check(self._driver.cuModuleLoadData(byref(module), image))
            for kernel, name in zip(kernels, names, strict=True):
                _check(self._driver.cuModuleGetFunction(byref(kernel), module, name.encode()))
        return kernels

    def launch(
        self, kernel: c_void_p, blocks: int, threads: int, job: bytes, cooperative: bool = False
    ) -> None:
        """On PyTorch's current stream. `job` is the kernel's one argument."""
        driver = self._driver
        current = c_void_p()
        self._get_current(byref(current))
        if current.value is None:  # as in autograd's thread, until PyTorch itself launches there
            _check(driver.cuCtxSetCurrent(self._context))
        elif current.value != self._context.value:
            with self._made_current():
                self.launch(kernel, blocks, threads, job, cooperative)
            return
        stream = _current_stream(self.index)
        attributes = (ctypes.addressof(_COOPERATIVE), 1) if cooperative else (0, 0)
        config = _CONFIG.pack(blocks, 1, 1, threads, 1, 1, 0, stream, *attributes)
        _check(driver.cuLaunchKernelEx(config, kernel, byref(c_char_p(job)), None))


open_gpu = functools.cache(Gpu)
