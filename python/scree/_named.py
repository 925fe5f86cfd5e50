"""A mapping whose keys are fixed, and whose values live in the library."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


class NamedValues(MutableMapping[str, T]):
    def __init__(
        self, names: Sequence[str], get: Callable[[str], T], put: Callable[[str, Any], None]
    ) -> None:
        self._names, self._get, self._put = names, get, put

    def __getitem__(self, name: object) -> T:
        if name not in self:
            raise KeyError(name)
        return self._get(str(name))

    def __setitem__(self, name: object, value: Any) -> None:
        self._put(str(name), value)

    def __delitem__(self, name: str) -> NoReturn:
        raise TypeError("the source fixes the names, so none can be deleted")

    def __contains__(self, name: object) -> bool:
        return str(name) in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))
