"""The manual's figures are those that the benchmarks recorded."""

import re
import sys
import unittest

from tests.support.program import ROOT

sys.path.insert(0, str(ROOT / "bench"))
import record


def results(device, **figures):
    return {"machine": {"Device": device}, "figures": figures}


class Page(unittest.TestCase):
    def setUp(self):
        self.page = record.PAGE.read_text()
        self.recorded = [record.load(kind) for kind in record.KINDS]

    def test_its_tables_are_what_was_recorded(self):
        self.assertEqual(self.page, record.fill_tables(self.page, self.recorded))

    def test_it_shows_each_benchmark_once(self):
        shown = [name for _, names, _ in record.TABLE.findall(self.page) for name in names.split()]
        shown.remove(record.MACHINES)
        self.assertCountEqual(shown, {name for each in self.recorded for name in each["figures"]})


class Tables(unittest.TestCase):
    def test_a_row_has_both_devices_their_targets_and_any_miss(self):
        cpu = results(
            "a",
            job=[
                {"label": "speed", "value": "7.1", "target": "at least 4"},
                {"label": "memory", "value": "9 MB", "target": "under 10 MB"},
            ],
        )
        gpu = results(
            "b",
            job=[
                {"label": "speed", "value": "2.1", "target": "at least 3", "met": False},
                {"label": "set-up", "value": "4 ms", "detail": "once"},
                {"label": "memory", "value": "8 MB", "target": "under 10 MB"},
            ],
        )
        page = record.fill_tables("<!-- figures: job -->\nstale\n<!-- end -->", [cpu, gpu])
        self.assertEqual(
            re.findall(r"^\|.*", page, re.MULTILINE)[2:],
            [
                "| speed | 7.1 | **2.1, missed** | CPU: at least 4; GPU: at least 3 |",
                "| set-up | | 4 ms (once) | |",
                "| memory | 9 MB | 8 MB | under 10 MB |",
            ],
        )
        self.assertNotIn("stale", page)
