"""What a source may be: text, a path, or SymPy's objects."""

import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from ._errors import InputError
from ._handles import Handle, create, encode
from ._library import lib

if TYPE_CHECKING:
    import sympy

Source: TypeAlias = "str | os.PathLike[str] | sympy.Basic | Sequence[sympy.Basic]"

# A key is a name, or a SymPy symbol.
Defines: TypeAlias = Mapping[Any, float | str]
Params: TypeAlias = Mapping[Any, float]


@dataclass(frozen=True)
class Request:
    """What the call says of its source."""

    goal: str  # function, minimize, solve or fit
    define: Defines | None = None
    params: Params | None = None
    variables: Sequence[Any] | None = None
    columns: Collection[str] | None = ()  # that the data has; None if it is a file


@dataclass(frozen=True)
class Text:
    """A source that the library can read."""

    name: str  # for diagnostics; the path, if there are no contents
    contents: str | None = None
    define: Defines | None = None
    params: Params | None = None
    user_names: Mapping[str, str] = field(default_factory=dict)  # where the text has others
    keeps_bounds: bool = False  # the formula holds only within them, so a call may only narrow them

    def parse(self, kind: str, options: Handle) -> Handle:
        """Gives a problem or a model."""
        name = encode(self.name)
        if self.contents is None:
            return create(kind, getattr(lib, f"scree_{kind}_read"), name, options)
        raw = self.contents.encode(errors="surrogatepass")
        return create(kind, getattr(lib, f"scree_{kind}_parse"), name, raw, len(raw), options)


def _is_sympy(source: object) -> bool:
    sympy = sys.modules.get("sympy")
    items = source if isinstance(source, list | tuple) else (source,)
    return sympy is not None and any(
        isinstance(item, sympy.Basic | sympy.MatrixBase) for item in items
    )


def plain_text(source: object, request: Request, endings: tuple[str, ...] = (".expr",)) -> Text:
    if isinstance(source, os.PathLike) or (
        isinstance(source, str) and source.lower().endswith(endings) and "\n" not in source
    ):
        return Text(os.fsdecode(source), None, request.define, request.params)
    if isinstance(source, str):
        if re.search(r"[./]", source) and os.path.isfile(source):
            raise InputError(
                f"'{source}' is a file, but a str is a path only if it ends in "
                f"{' or '.join(endings)}: pass a pathlib.Path"
            )
        return Text("<source>", source, request.define, request.params)
    if callable(source):
        raise InputError(
            "scree compiles a formula, so it cannot take a Python function: write the formula as "
            "text, such as '(x - 1)^2', or call the function on SymPy symbols"
        )
    raise InputError(f"a source cannot be of the type {type(source).__name__}")


def to_text(source: object, request: Request) -> Text:
    if _is_sympy(source):
        from ._sympy_source import translate

        return translate(source, request)
    if request.variables is not None:
        raise InputError("variables= is for SymPy's expressions: text declares them with 'var'")
    return plain_text(source, request)
