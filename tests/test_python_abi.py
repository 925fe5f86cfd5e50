"""The package's ctypes declarations, against the headers as the C compiler reads them."""

import ctypes
import os
import re
import subprocess

from tests.support.headers import HEADERS, PROTOTYPES, members, parameter_types
from tests.support.package import PackageTest, scree
from tests.support.program import ROOT

declared = scree._library
ENUMS = re.findall(r"typedef enum (\w+)", HEADERS)
STRUCTS = {
    "scree" + re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name): value
    for name, value in vars(declared).items()
    if isinstance(value, type) and value.__base__ is ctypes.Structure
}
TYPES = {
    "void": None,
    "bool": ctypes.c_bool,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "unsigned": ctypes.c_uint,
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    "scree_progress_callback": declared.ProgressCallback,
    **dict.fromkeys(ENUMS, ctypes.c_int),
    **STRUCTS,
}


def ways_to_declare(c_type):
    """Any pointer may be left untyped."""
    (base,) = set(re.findall(r"\w+", c_type)) - {"const", "struct"}
    if "*" not in c_type:
        return [TYPES[base]]
    if c_type.count("*") > 1 or (base != "char" and not TYPES.get(base)):
        return [ctypes.c_void_p]
    return [ctypes.c_void_p, ctypes.c_char_p if base == "char" else ctypes.POINTER(TYPES[base])]


class Declarations(PackageTest):
    def assert_signature(self, name, result, parameters, ours):
        theirs = [result, *parameter_types(parameters)]
        self.assertEqual(len(ours), len(theirs), name)
        for our_type, their_type in zip(ours, theirs, strict=True):
            self.assertIn(our_type, ways_to_declare(their_type), name)

    def test_prototypes(self):
        for name, ours in declared.PROTOTYPES.items():
            self.assert_signature(name, *PROTOTYPES[name], ours)
            self.assertEqual(name in declared.FALLIBLE, "scree_status" in PROTOTYPES[name][0], name)
        callback = re.search(r"typedef (\w+) \(\*scree_progress_callback\)\((.*?)\)", HEADERS)
        ours = declared.ProgressCallback._restype_, *declared.ProgressCallback._argtypes_
        self.assert_signature("the callback", *callback.groups(), ours)

    def test_every_call_is_declared(self):
        text = "".join(path.read_text() for path in (ROOT / "python/scree").glob("*.py"))
        self.assertEqual(
            set(re.findall(r"lib\.scree_(\w+)", text)) - set(declared.PROTOTYPES), set()
        )

    def test_layouts_and_constants(self):
        facts = []
        for struct, ours in STRUCTS.items():
            for (name, our_type), theirs in zip(ours._fields_, members(struct), strict=False):
                self.assertEqual(name, theirs[0], struct)
                self.assertIn(our_type, ways_to_declare(theirs[1]), (struct, name))
                facts.append(f"offsetof({struct}, {name}) == {getattr(ours, name).offset}")
            facts.append(f"sizeof({struct}) >= {ctypes.sizeof(ours)}")
        facts += [f"sizeof({enum}) == sizeof(int)" for enum in ENUMS]
        for prefix, names in [
            ("", declared.STATUSES),
            ("", declared.TYPES),
            ("GOAL_", declared.GOALS),
            ("TRAINING_", declared.TRAINING_ENDS),
        ]:
            facts += [f"SCREE_{prefix}{name.upper()} == {at}" for at, name in enumerate(names)]
        self.assertGreater(len(STRUCTS), 10)
        source = "#include <scree/scree.h>\n" + "".join(
            f'_Static_assert({f}, "");\n' for f in facts
        )
        command = [os.environ.get("CC", "cc"), "-fsyntax-only", "-I", ROOT / "include", "-xc", "-"]
        compiled = subprocess.run(command, input=source, capture_output=True, text=True)
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
