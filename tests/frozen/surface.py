"""The public surface as lines, such that a change that breaks no caller only adds lines."""

import dataclasses
import inspect
import re
import subprocess

from tests.support.headers import HEADERS, PROTOTYPES, members, parameter_types
from tests.support.package import scree
from tests.support.program import ROOT, SCREE


def tidy(c_type):
    return " ".join(c_type.split())


def c_lines():
    for name, (result, parameters) in PROTOTYPES.items():
        yield f"c scree_{name}({', '.join(map(tidy, parameter_types(parameters)))}): {tidy(result)}"
    for result, name, parameters in re.findall(r"typedef (\w+) \(\*(\w+)\)\((.*?)\)", HEADERS):
        yield f"c {name}({', '.join(map(tidy, parameter_types(parameters)))}): {result}"
    for struct in re.findall(r"typedef struct (\w+) {", HEADERS):
        for place, (name, c_type) in enumerate(members(struct)):
            yield f"c {struct}.{name}: {tidy(c_type)}, member {place}"
    for name, value in re.findall(r'\b(SCREE_\w+) (?:= )?(\d+|".*")', HEADERS):
        if not name.startswith("SCREE_VERSION"):
            yield f"c {name} = {value}"
    for name in re.findall(r'{ "([\w-]+)", set_', (ROOT / "runtime/api/options.c").read_text()):
        yield f"c option {name}"


def parameter_lines(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        if parameter.name != "self":
            yield f"python {name}({where}: {parameter.name}{default})"


def class_lines(name, kind):
    for base in kind.__mro__[1:]:
        if issubclass(base, Exception):
            yield f"python {name} is a {base.__name__}"
    if dataclasses.is_dataclass(kind):
        yield from (f"python {name}.{field.name}" for field in dataclasses.fields(kind))
    if kind in (scree.Model, scree.Problem):  # only scree makes the others
        yield from parameter_lines(name, kind)
    for member, value in vars(kind).items():
        if not member.startswith("_") or member in ("__call__", "__matmul__"):
            yield f"python {name}.{member}"
            if inspect.isfunction(value):
                yield from parameter_lines(f"{name}.{member}", value)


def python_lines():
    for name in scree.__all__:
        value = getattr(scree, name)
        yield f"python {name}"
        yield from (class_lines if isinstance(value, type) else parameter_lines)(name, value)


def flag_lines():
    def help_of(*command):
        return subprocess.check_output([SCREE, *command, "--help"], text=True)

    for command in re.findall(r"^  ([a-z]+)  ", help_of(), re.MULTILINE):
        for flags in re.findall(r"^ {2,6}(-[\w-]+(?:, -[\w-]+)?)", help_of(command), re.MULTILINE):
            yield from (f"scree {command} {flag}" for flag in flags.split(", "))


def surface():
    return {*c_lines(), *python_lines(), *flag_lines()}
