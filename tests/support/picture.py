"""Reads a plot as a person does: places are judged by the labels on the axes."""

import re
from xml.etree import ElementTree

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"
LABEL_DROP = 4  # pixels from a tick on the upright axis to its label's baseline


def of_class(element, name):
    return [found for found in element.iter() if found.get("class") == name]


def numbers(text):
    return np.array(re.findall(r"-?[\d.]+", text), dtype=float).reshape(-1, 2)


class Panel:
    """On a logarithmic axis, a place is the logarithm of its value."""

    def __init__(self, element, logarithmic):
        self.element = element
        self.across = self.scale("across", "x", 0, "x" in logarithmic)
        self.up = self.scale("up", "y", LABEL_DROP, "y" in logarithmic)
        frame = of_class(element, "frame")[0]
        left, top, width, height = (float(frame.get(key)) for key in ["x", "y", "width", "height"])
        self.low, self.high = self.places(np.array([[left, top + height], [left + width, top]]))
        self.pixel = (self.high - self.low) / [width, height]

    def scale(self, name, attribute, drop, logarithmic):
        labels = of_class(self.element, name)
        ticks = np.array(
            [(float(label.get(attribute)) - drop, float(label.text)) for label in labels]
        )
        if logarithmic:
            ticks = ticks[ticks[:, 1] > 0]
            ticks[:, 1] = np.log10(ticks[:, 1])
        return np.poly1d(np.polyfit(*ticks.T, 1))

    def places(self, pixels):
        return np.column_stack([self.across(pixels[:, 0]), self.up(pixels[:, 1])])

    def texts(self, name):
        return [text.text for text in of_class(self.element, name)]

    def marks(self, name):
        return self.places(
            numbers(" ".join(m.get("transform") for m in of_class(self.element, name)))
        )

    def runs(self, path):
        return [self.places(numbers(run).cumsum(axis=0)) for run in path.get("d").split("M")[1:]]

    def curves(self):
        """For each curve, its unbroken runs."""
        return [self.runs(path) for path in of_class(self.element, "curve")]

    def encloses(self, path, x, y):
        crossings = 0
        for run in self.runs(path):
            for (x0, y0), (x1, y1) in zip(run, np.roll(run, 1, axis=0), strict=True):
                if (y0 > y) != (y1 > y):
                    crossings += x < x0 + (y - y0) / (y1 - y0) * (x1 - x0)
        return crossings % 2 == 1

    def covers(self, name, x, y):
        for region in of_class(self.element, name):
            if any(self.encloses(path, x, y) for path in region.iter(f"{SVG}path")):
                return True
            for strip in region.iter(f"{SVG}rect"):
                left = float(strip.get("x"))
                if self.across(left) <= x <= self.across(left + float(strip.get("width"))):
                    return True
        return False


class Picture:
    def __init__(self, path, logarithmic=""):
        self.size = path.stat().st_size
        self.root = ElementTree.parse(path).getroot()
        self.panels = [Panel(panel, logarithmic) for panel in of_class(self.root, "panel")]
        self.title = of_class(self.root, "title")[0].text
        self.subtitle = of_class(self.root, "subtitle")[0].text
        self.legend = [text.text for text in of_class(self.root, "legend")[0].iter(f"{SVG}text")]
