"""Just enough of OpenCL, through ctypes, to build a kernel and time it without a C compiler."""

import ctypes
import time
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEVICE_TYPE_ALL = 0xFFFFFFFF
DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A
DEVICE_NAME = 0x102B
MEM_READ_WRITE = 1
PROGRAM_BUILD_LOG = 0x1183
MAX_HANDLES = 64


class OpenCLError(Exception):
    pass


def check(status: int, function: str) -> None:
    if status != 0:
        raise OpenCLError(f"{function} failed with status {status}")


def float_type(lanes: int) -> str:
    return f"float{lanes}" if lanes > 1 else "float"


class Device:
    """A device with its context and queue. What it makes lives until the process ends."""

    def __init__(self, name: str) -> None:
        self.library = ctypes.CDLL("libOpenCL.so.1")
        self.handle = self.find(name)
        self.context = self.create("clCreateContext", None, 1, byref(self.handle), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.handle, c_uint64(0))
        self.programs: dict[tuple[str, str], c_void_p] = {}
        self.lanes: int = self.read_info(
            self.handle, DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, c_uint()
        ).value

    def call(self, function: str, *arguments: object) -> None:
        check(getattr(self.library, function)(*arguments), function)

    def create(self, function: str, *arguments: object) -> c_void_p:
        maker = getattr(self.library, function)
        maker.restype = c_void_p
        status = c_int()
        handle = c_void_p(maker(*arguments, byref(status)))
        check(status.value, function)
        return handle

    def read_info(self, device: c_void_p, key: int, answer: Any) -> Any:
        size = c_size_t(ctypes.sizeof(answer))
        self.call("clGetDeviceInfo", device, key, size, byref(answer), None)
        return answer

    def list_handles(self, function: str, *arguments: object) -> list[c_void_p]:
        handles, count = (c_void_p * MAX_HANDLES)(), c_uint()
        status = getattr(self.library, function)(*arguments, MAX_HANDLES, handles, byref(count))
        return [c_void_p(handle) for handle in handles[: count.value]] if status == 0 else []

    def find(self, name: str) -> c_void_p:
        for platform in self.list_handles("clGetPlatformIDs"):
            for device in self.list_handles("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_ALL)):
                found = self.read_info(device, DEVICE_NAME, ctypes.create_string_buffer(1024))
                if name in found.value.decode():
                    return device
        raise OpenCLError(f"there is no OpenCL device named {name}")

    def build(self, source: str, options: str) -> c_void_p:
        text = c_char_p(source.encode())
        program = self.create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        flags = f"-w {options}".encode()
        if self.library.clBuildProgram(program, 1, byref(self.handle), flags, None, None) != 0:
            log = ctypes.create_string_buffer(1 << 20)
            query = (PROGRAM_BUILD_LOG, c_size_t(len(log)), log, None)
            self.call("clGetProgramBuildInfo", program, self.handle, *query)
            raise OpenCLError(f"cannot build a kernel:\n{log.value.decode()}")
        return program

    def kernel(self, source: str, name: str, options: str = "") -> c_void_p:
        if (source, options) not in self.programs:
            self.programs[source, options] = self.build(source, options)
        return self.create("clCreateKernel", self.programs[source, options], name.encode())

    def buffer(self, array: NDArray[Any]) -> c_void_p:
        flags, size = c_uint64(MEM_READ_WRITE), c_size_t(array.nbytes)
        buffer = self.create("clCreateBuffer", self.context, flags, size, None)
        self.write(buffer, array)
        return buffer

    def transfer(self, function: str, buffer: c_void_p, array: NDArray[Any]) -> None:
        span = (c_size_t(0), c_size_t(array.nbytes), array.ctypes.data_as(c_void_p))
        self.call(function, self.queue, buffer, 1, *span, 0, None, None)

    def write(self, buffer: c_void_p, array: NDArray[Any]) -> None:
        self.transfer("clEnqueueWriteBuffer", buffer, np.ascontiguousarray(array))

    def read(self, buffer: c_void_p, like: NDArray[Any]) -> NDArray[Any]:
        array = np.empty(like.shape, like.dtype)
        self.transfer("clEnqueueReadBuffer", buffer, array)
        return array

    def launch(
        self, kernel: c_void_p, arguments: Sequence[c_void_p | int | None], items: int, group: int
    ) -> float:
        """Runs the kernel to its end, and gives the seconds that took. None is a null pointer."""
        for index, argument in enumerate(arguments):
            value = c_int(argument) if isinstance(argument, int) else argument or c_void_p()
            self.call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))
        shape = (1, None, byref(c_size_t(items)), byref(c_size_t(group)))
        began = time.perf_counter()
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, *shape, 0, None, None)
        self.call("clFinish", self.queue)
        return time.perf_counter() - began
