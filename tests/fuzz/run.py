"""Runs one fuzzer: briefly and repeatably, or for some CPU seconds on a corpus that is kept.

Beside fuzz_NAME.c, NAME.dict may hold a dictionary, and NAME.flags libFuzzer's flags, among them
-runs for the brief run. The corpus and any input that fails go beside the program.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fuzz.seeds import SEEDS

HERE = Path(__file__).parent
FLAGS = ["-runs=2000", "-max_len=2048", "-timeout=60", "-print_final_stats=1", "-verbosity=0"]


def fuzz(program, name, corpus, flags):
    """Returns the number of inputs that were run. A finding ends this process."""
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[name]()):
        (corpus / f"seed-{number:04}").write_bytes(seed)
    command = [program, *FLAGS, f"-artifact_prefix={program}-"]
    if (HERE / f"{name}.dict").exists():
        command.append(f"-dict={HERE / name}.dict")
    if (HERE / f"{name}.flags").exists():
        command += (HERE / f"{name}.flags").read_text().split()
    result = subprocess.run(
        [*command, *flags, corpus], stderr=subprocess.PIPE, text=True, errors="replace", check=False
    )
    if result.returncode != 0:
        sys.exit(f"{result.stderr}\n{name}: the fuzzer found a fault")
    return int(re.search(r"number_of_executed_units: *(\d+)", result.stderr)[1])


def cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--seconds", type=int)
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    name = program.name.removeprefix("fuzz_")
    inputs = 0
    if arguments.seconds is None:
        with tempfile.TemporaryDirectory() as corpus:
            inputs = fuzz(program, name, Path(corpus), ["-seed=1", "-reload=0"])
    # libFuzzer goes by the clock, so on a busy machine it takes several turns.
    while arguments.seconds and cpu_seconds() < arguments.seconds:
        left = math.ceil(arguments.seconds - cpu_seconds())
        corpus = program.with_name(f"{name}-corpus")
        inputs += fuzz(program, name, corpus, ["-runs=-1", f"-max_total_time={left}"])
    print(f"{name}: {inputs:,} inputs in {cpu_seconds():.0f} CPU seconds, and no fault")


if __name__ == "__main__":
    main()
