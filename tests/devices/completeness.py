"""Works out, from the folder that journal.c fills, which of the code in kernels/ has run."""

import re

from tests.support.program import ROOT

FILES = {
    str(path.relative_to(ROOT)): path.read_text() for path in sorted(ROOT.glob("kernels/**/*.cl"))
}
KERNEL = re.compile(
    r"^(?:kernel\b[^;{]*?\bvoid|KERNEL|TEAM_KERNEL\(\w+\))\s+(\w+)\(", flags=re.MULTILINE
)


def list_kernels():
    """Pairs of a file and a name. A network's stages count too, though launch.cl joins them."""
    pairs = {(path, name) for path, text in FILES.items() for name in KERNEL.findall(text)}
    return pairs | {(path, "STAGE") for path, text in FILES.items() if "\nDEFINE_STAGE" in text}


def names_of_copies(text, source):
    """What STAGE stands for in each copy of a template."""
    for before in source.split(text)[:-1]:
        yield before[before.rindex("#define STAGE ") :].split()[2]


def stages_called(kernel, source):
    calls = re.search(rf"#define STAGE {kernel}\n#define STAGES (.*?)\n#", source, flags=re.DOTALL)
    return re.findall(r"\bstage\d+\b", calls[1]) if calls else []


def read_journal(folder):
    """The kernels that were launched, and the files that were in their programs."""
    kernels, files = set(), set()
    known = list_kernels()
    for entry in folder.iterdir():
        source = entry.read_text().replace("A_VREAL(", "(vreal)(")  # which undoes mend.c
        launched = entry.suffix[1:]
        present = {path for path, text in FILES.items() if text in source}
        called = {launched, *stages_called(launched, source)}
        files |= present
        for path, name in known:
            names = names_of_copies(FILES[path], source) if name == "STAGE" else [name]
            if path in present and called.intersection(names):
                kernels.add((path, name))
    return kernels, files
