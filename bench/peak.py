"""The device's peak rate of f32 FMA instructions, each lane counted."""

from collections.abc import Callable
from functools import partial

import numpy as np
from harness import Bench, long_enough
from opencl import float_type

# Enough chains to hide an FMA's latency, and few enough for 16 registers.
CHAINS = 12
ROUNDS = 32

SOURCE = """
kernel void chains(global T *data, int passes)
{
    T factor = data[get_global_id(0)], chain[CHAINS], sum = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        chain[i] = factor + (float)i;
    for (int pass = 0; pass < passes; pass++)
#pragma unroll
        for (int i = 0; i < ROUNDS * CHAINS; i++)
            chain[i % CHAINS] = chain[i % CHAINS] * factor + 0.5f;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        sum += chain[i];
    data[get_global_id(0)] = sum;
}
"""


def prepare_peak(bench: Bench) -> tuple[Callable[[], float], int]:
    """Gives a timer, and how many instructions it times."""
    device = bench.device
    items, group = (1 << 12, 8) if bench.on_cpu else (1 << 22, 256)
    macros = f"-DT={float_type(bench.lanes)} -DCHAINS={CHAINS} -DROUNDS={ROUNDS}"
    kernel = device.kernel(SOURCE, "chains", macros)
    factors = np.full(items * bench.lanes, 0.5, np.float32)
    buffer = device.buffer(factors)

    def time(passes: int) -> float:
        device.write(buffer, factors)
        return device.launch(kernel, [buffer, passes], items, group)

    time(0)
    passes = long_enough(time, bench.run_seconds, 1)
    return partial(time, passes), factors.size * passes * ROUNDS * CHAINS
