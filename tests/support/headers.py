"""What the public headers declare."""

import re

from tests.support.program import ROOT

HEADERS = re.sub(
    r"/\*.*?\*/",
    "",
    "".join(path.read_text() for path in (ROOT / "include/scree").glob("*.h")),
    flags=re.DOTALL,
)

# The result and the parameters, by the name without its prefix.
PROTOTYPES = {
    name: (result, parameters)
    for result, name, parameters in re.findall(
        r"SCREE_API ([^;(#]*?)\bscree_(\w+)\(([^)]*)\);", HEADERS
    )
}


def parameter_types(parameters):
    if parameters == "void":
        return []
    return [re.sub(r"\w+\s*$", "", each) for each in parameters.split(",")]


def members(struct):
    """The name and the type of each."""
    body = re.search(rf"typedef struct {struct} {{(.*?)}}", HEADERS, re.DOTALL)[1]
    for declaration in body.split(";")[:-1]:
        base, names = re.fullmatch(
            r"\s*((?:const |struct )*\w+)(.*)", declaration, re.DOTALL
        ).groups()
        for declarator in names.split(","):
            stars, name, length = re.fullmatch(r"\s*(\**)(\w+)(.*)", declarator).groups()
            yield name, base + stars + length
