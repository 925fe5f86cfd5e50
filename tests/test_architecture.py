"""The code against what docs/architecture.md says of it."""

import re
import typing
import unittest
from pathlib import Path

from tests.support.package import PackageTest, scree
from tests.support.program import ROOT

C_FOLDERS = ("src", "runtime", "cli", "include", "grammar")
FOREIGN = {"CL/": "device", "mpi.h": "mpi"}  # the one part that may include each


def read_parts():
    """The name of the part that each folder belongs to, and what each part uses, in order."""
    page = (ROOT / "docs/architecture.md").read_text()
    table = re.search(r"\| Folder \| Its job \| Uses \|\n.*\n((?:\|.*\n)+)", page)[1]
    part_of, uses = {}, {}
    for row in table.splitlines():
        folders, _, used = row.strip("|").split("|")
        folders = [Path(folder) for folder in re.findall(r"`(.*?)`", folders)]
        part_of |= dict.fromkeys(folders, folders[0].name)
        uses[folders[0].name] = set(re.findall(r"\w+", used))
    return part_of, uses


PART_OF, USES = read_parts()


def part(path):
    """A folder with no row belongs to the one around it."""
    return next((PART_OF[up] for up in path.relative_to(ROOT).parents if up in PART_OF), None)


def reach(name):
    return {name}.union(*map(reach, USES[name]))


def sources():
    return [path for top in C_FOLDERS for path in (ROOT / top).rglob("*.[chly]")]


def includes():
    """The file, the name as it is written, and the part that has it, if one does."""
    for path in sources():
        for name in re.findall(r'^\s*#\s*include ["<](.*)[">]', path.read_text(), re.MULTILINE):
            places = [path.parent / name, *(ROOT / top / name for top in C_FOLDERS)]
            found = next((place.resolve() for place in places if place.is_file()), None)
            yield path, name, found and part(found)


class Folders(unittest.TestCase):
    def test_every_source_has_a_row(self):
        self.assertEqual([path for path in sources() if not part(path)], [])
        self.assertEqual([folder for folder in PART_OF if not (ROOT / folder).is_dir()], [])

    def test_a_row_uses_only_those_above_it(self):
        above = set()
        for name, used in USES.items():
            self.assertLessEqual(used, above, name)
            above.add(name)

    def test_includes_follow_the_table(self):
        met = {name: set() for name in USES}
        for path, name, other in includes():
            own = part(path)
            if other:
                met[own].add(other)
                self.assertIn(other, reach(own), f"{path} includes {name}")
            for prefix, only in FOREIGN.items():
                self.assertTrue(own == only or not name.startswith(prefix), f"{path}: {name}")
        for name, used in USES.items():
            self.assertEqual(used - met[name], set(), f"{name} does not use these")

    def test_only_the_device_calls_opencl(self):
        callers = {
            part(path) for path in sources() if re.search(r"\bcl[A-Z]\w+\(", path.read_text())
        }
        self.assertEqual(callers, {"device"})


class Words(PackageTest):
    """A new method or optimiser must reach every list that users see."""

    def words_of(self, option):
        with self.assertRaises(scree.InputError) as caught:
            scree._handles.make_options(**{option: "?"})
        words = re.split(", | or ", re.search("must be (.*), not", str(caught.exception))[1])
        for word in words:
            scree._handles.make_options(**{option: word})
        return set(words)

    def test_each_list_has_the_words_that_the_library_takes(self):
        header = (ROOT / "include/scree/core.h").read_text()
        completion = (ROOT / "cli/manual/completion.c").read_text()
        for option, command, function in [
            ("method", "minimize", scree.minimize),
            ("precision", "minimize", scree.minimize),
            ("optimizer", "train", scree.Model.train),
            ("math", "train", scree.Model.train),
        ]:
            words = self.words_of(option)
            literal, _ = typing.get_args(function.__annotations__[option])
            self.assertEqual(set(typing.get_args(literal)), words, option)
            for text, line in [
                (header, rf"\*   {option}  .*"),
                (completion, rf'{{ "{option}", .*'),
                (self.scree(command, "--help").stdout, rf"  --{option} .*"),
            ]:
                self.assertLessEqual(words, set(re.findall(r"[\w-]+", re.search(line, text)[0])))
