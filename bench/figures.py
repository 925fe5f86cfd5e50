"""The figures that a benchmark reports, and how numbers are spelled in them."""

from dataclasses import dataclass

UNITS = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))


@dataclass(frozen=True)
class Figure:
    """A label stands alone, and is the same on every device."""

    label: str
    value: str
    detail: str = ""
    target: str = ""
    met: bool = True

    @property
    def verdict(self) -> str:
        return f"target {self.target}: {'met' if self.met else 'MISSED'}" if self.target else ""


def three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def duration(seconds: float) -> str:
    size, unit = next((each for each in UNITS if seconds >= each[0]), UNITS[-1])
    return f"{three_digits(seconds / size)} {unit}"


def beside(ours: float, theirs: float) -> str:
    return f"{duration(ours)} against {duration(theirs)}"
