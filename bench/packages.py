"""Takes main.py's arguments, and prints pip's name for each package that this Python lacks."""

import argparse
import contextlib
import importlib.util
import io
import shutil

from main import GROUPS, parse_arguments

REQUIREMENTS = {
    "jax": "jax[cuda12]>=0.6" if shutil.which("nvidia-smi") else "jax>=0.6",
    "safetensors": "safetensors>=0.4",
    "scipy": "scipy>=1.13",
    "torch": "torch>=2.4",
}
ALWAYS = {
    "startup": ["scipy"],
    "size": ["scipy"],
    "torch-loss": ["torch"],
    **{name: ["jax"] for name in GROUPS["descent"]},
}
FOR_PEERS = {
    "search": ["scipy"],
    "batch": ["jax", "scipy"],
    "long": ["scipy"],
    "training": ["torch"],
    "product": ["torch"],
    "accuracy": ["safetensors", "torch"],
    "classes": ["torch"],
    "conv-agreement": ["safetensors", "torch"],
    "conv-step": ["torch"],
    "lstm-agreement": ["safetensors", "torch"],
    "basecaller": ["torch"],
}


def needed_modules(arguments: argparse.Namespace) -> set[str]:
    tables = [ALWAYS] if arguments.no_peers else [ALWAYS, FOR_PEERS]
    return {each for table in tables for name in arguments.names for each in table.get(name, [])}


def main() -> None:
    unseen = io.StringIO()
    try:
        with contextlib.redirect_stdout(unseen), contextlib.redirect_stderr(unseen):
            arguments = parse_arguments()
    except SystemExit:  # main.py will print the help or the error
        return
    for module in sorted(needed_modules(arguments)):
        if not importlib.util.find_spec(module):
            print(REQUIREMENTS[module])


if __name__ == "__main__":
    main()
