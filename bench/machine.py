"""Says what the figures were measured on."""

import os
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

PEERS = {"SciPy": "scipy", "JAX": "jax", "PyTorch": "torch"}


def describe_host() -> str:
    listing = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", listing, re.MULTILINE)
    vectors = "AVX-512" if " avx512f" in listing else "AVX2" if " avx2" in listing else ""
    parts = [model[1] if model else "", f"{len(os.sched_getaffinity(0))} cores", vectors]
    return ", ".join(filter(None, parts))


def describe(device: Any) -> dict[str, str]:
    """`device` is an entry of `scree devices --json`."""
    machine = {
        "Device": device["name"],
        "Driver": f"{device['platform']} {device['driver']}",
        "Host": describe_host(),
    }
    for name, package in PEERS.items():
        with suppress(metadata.PackageNotFoundError):
            machine[name] = metadata.version(package)
    return machine
