"""Finds the blocks, the inline code, the links and the anchors of the manual's pages."""

import re
import textwrap
from dataclasses import dataclass

from tests.support.program import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCE = re.compile(r"^ *(```+|~~~+)(.*)\n((?s:.*?))^ *\1 *$", re.MULTILINE)
INDENTED = re.compile(r"(?<=\n\n)(?:(?:    |\t).*\n?)+")
SPAN = re.compile(r"(`+)(.+?)\1")


@dataclass(frozen=True)
class Block:
    """An indented block has no language. A span is code within a line."""

    line: int
    text: str
    language: str = ""
    marks: tuple = ()


def line_of(match):
    return match.string.count("\n", 0, match.start()) + 1


def blank_out(pattern, page):
    return pattern.sub(lambda match: "\n" * match[0].count("\n"), page)


def prose(page):
    """Keeps the numbers of the lines."""
    return blank_out(INDENTED, blank_out(FENCE, page))


def blocks(page):
    """In their order, with the spans, whose language is "span"."""
    found = []
    for fence in FENCE.finditer(page):
        language, *marks = fence[2].split() or [""]
        found.append(Block(line_of(fence), textwrap.dedent(fence[3]), language, tuple(marks)))
    for indented in INDENTED.finditer(blank_out(FENCE, page)):
        found.append(Block(line_of(indented), textwrap.dedent(indented[0])))
    for stray in re.finditer(r"(```|~~~|<pre).*", prose(page)):
        found.append(Block(line_of(stray), stray[0]))
    for span in SPAN.finditer(prose(page)):
        found.append(Block(line_of(span), span[2].replace(r"\|", "|"), "span"))
    return sorted(found, key=lambda block: block.line)


def spans(page):
    return [block.text for block in blocks(page) if block.language == "span"]


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", blank_out(SPAN, prose(page)))


def anchors(page):
    """As GitHub makes them of the headings."""
    found = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        anchor = stem = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        found.append(anchor)
    return found
