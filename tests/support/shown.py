"""Compares what the manual shows with what scree really prints."""

import json
import re
from decimal import Decimal

NUMBER = re.compile(r"(?<![\w.])([-+]?\d+(?:,\d{3})*(?:\.\d*)?(?:e[-+]?\d+)?)")
ROUNDING = 1e-6  # of a number, by which devices may differ


def is_same_number(shown, printed):
    shown, printed = (Decimal(number.replace(",", "")) for number in (shown, printed))
    place = shown.as_tuple().exponent
    last_digit = 10.0**place if place else 0
    return abs(shown - printed) <= last_digit + ROUNDING * abs(float(shown)) + 1e-12


def is_same_line(shown, printed, varies):
    def words(text):
        return r"\s*".join(map(re.escape, text.split()))

    parts = NUMBER.split(shown)
    pieces = [
        NUMBER.pattern if i % 2 else ".*?".join(map(words, part.split("...")))
        for i, part in enumerate(parts)
    ]
    match = re.fullmatch(r"\s*".join(pieces), printed.strip())
    return match and (varies or all(map(is_same_number, parts[1::2], match.groups())))


def is_same_output(shown, printed, varies=False):
    """`...` is any text or, alone, any lines. Spaces and blank lines do not count."""

    def agree(left, right):
        if not left:
            return not right
        if left[0].strip() == "...":
            return any(agree(left[1:], right[i:]) for i in range(len(right) + 1))
        return right and is_same_line(left[0], right[0], varies) and agree(left[1:], right[1:])

    return bool(agree(*([*filter(str.strip, text.splitlines())] for text in (shown, printed))))


def read_sample(text):
    """A list may end in `...`."""
    return json.loads(re.sub(r",\s*\.\.\.\s*\]", "]", text))


def has_same_keys(shown, real):
    """An empty object or list, or null, stands for any."""
    if isinstance(shown, dict) and isinstance(real, dict):
        return not shown or (
            shown.keys() == real.keys() and all(has_same_keys(shown[k], real[k]) for k in shown)
        )
    if isinstance(shown, list) and isinstance(real, list):
        return all(has_same_keys(each, real[0]) for each in shown if real)
    return None in (shown, real) or not any(isinstance(x, dict | list) for x in (shown, real))


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from objects_in(each)


def tokens_of(source):
    """C without its comments, with a space round every token."""
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", source, flags=re.DOTALL)
    return " ".join(["", *re.findall(r"\w+|\S", code), ""])
