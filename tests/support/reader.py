"""Follows a page of the manual as a reader would: block by block, in one scratch folder.

A fence's language says what is done with it, and a block of any other kind fails.

    sh             Commands, which must succeed. NOT_RUN lists the exceptions.
    console        The same after "$ ", each with what it prints.
    text output    What the block above printed.
    python         Run in the page's one namespace.
    c              A whole program: built against the library, and run.
    c prototypes   Found in emitted source, or in the public headers.
    expr           Given to the command that its statements call for.
    json           Has the keys that one of the page's commands prints with --json.
    csv            Read as a table.
    text diagram, text formula, sh root: not run.

Further words may follow the language:

    FILE.EXT       The block is saved under that name, for a later block to use.
    varies         Its output's numbers depend on the device or the data, and are not compared.
    gpu            It is skipped on a machine that has none.
"""

import contextlib
import functools
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np

from tests.support import made_up, markdown, shown
from tests.support.program import (
    EXAMPLES,
    HIMMELBLAU,
    PATIENCE,
    ROOT,
    SCREE,
    ProgramTest,
    parse_json,
)

BUILD = SCREE.parent
ASSIGNMENTS = r"(?:\w+=\S* +)*"
# Benchmarks, installs, what needs root, and the suite of which this is a part.
NOT_RUN = re.compile(
    ASSIGNMENTS
    + r"(bench/run|sudo|apt(-get)? install|(\S+ -m |\S*/)?pip3? (install|wheel)|scripts/test"
    r"|\.ci/run)\b"
)
CALL = re.compile(ASSIGNMENTS + r"(?:mpirun .*? )?(?:build/)?scree (\S+)(.*)", re.DOTALL)
OPTIONAL_PROGRAMS = ["mpirun", "nvcc", "c++"]
MARKS = {"varies", "gpu"}


def commands_in(text):
    """Lines, joined where they end in a backslash."""
    return re.findall(r"(?:.*\\\n)*.+", text)


def flags_in(text):
    return set(re.findall(r"(?<!\S)--?[A-Za-z][a-z-]*", text))


@functools.cache
def output_of(*arguments):
    return subprocess.run([SCREE, *arguments], capture_output=True, text=True).stdout


def has_gpu():
    devices = parse_json(output_of("devices", "--json"))["devices"]
    return any(device["kind"] == "gpu" for device in devices)


@functools.cache
def known_declarations():
    sources = [header.read_text() for header in (ROOT / "include" / "scree").glob("*.h")]
    for target in ["opencl", "c", "cuda"]:
        for source in [(HIMMELBLAU, "--hessian"), (EXAMPLES / "pseudo_huber.expr",)]:
            emitted = output_of("compile", *source, "--name=NAME", f"--target={target}")
            sources += [emitted, re.sub(r"\bfloat\b", "real", emitted)]
    return shown.tokens_of("".join(sources))


class Reader(ProgramTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        shutil.copytree(EXAMPLES, self.folder / "examples")
        (self.folder / "kernels" / "math").mkdir(parents=True)
        for name in ["scripts", "include"]:
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "build").symlink_to(BUILD)
        self.environment = {
            "HOME": str(self.folder),
            "PATH": os.pathsep.join(
                [str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]]
            ),
            "OMPI_MCA_plm_rsh_agent": "false",  # ranks start on this machine alone
        }
        self.fashion_test_images = 32
        self.namespace = {"__name__": "__main__"}
        self.printed = None
        self.calls = []
        self.answers = {}
        self.has_skipped = False

    def follow(self, page, name="page", passes_over=()):
        """JSON is checked last, since it may be that of any command."""
        blocks = markdown.blocks(page)
        for block in sorted(blocks, key=self.is_json):
            if block.language not in passes_over:
                with self.subTest(f"{name}:{block.line}"):
                    self.take(block, [each for each in blocks if each.line > block.line])

    def is_json(self, block):
        return block.language == "json" or block.language == "span" and block.text[:2] == '{"'

    def take(self, block, later):
        files = [mark for mark in block.marks if "." in mark]
        kind = " ".join([block.language, *(m for m in block.marks if m not in {*MARKS, *files})])
        if kind in ["text diagram", "text formula", "sh root"]:
            return
        if "gpu" in block.marks and not has_gpu():
            self.skip("there is no GPU")
        for file in files:
            (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / file).write_text(block.text)
            user = "cmake " if file.endswith("CMakeLists.txt") else Path(file).name
            used = any(user in each.text for each in later if each.language != "span")
            self.assertTrue(used, f"no later block uses {file}")
        if not files:
            action = getattr(self, "take_" + kind.replace(" ", "_"), None)
            self.assertTrue(action, f"mark this block as {__file__} says:\n{block.text}")
            action(block)

    def skip(self, reason):
        self.has_skipped, self.printed = True, None
        self.skipTest(reason)

    def provide(self, text):
        """Makes the inputs that `text` names, and returns it with the stand-in for the data set."""
        for name in made_up.ARRAYS.keys() & set(re.findall(r"[\w.]+", text)):
            if not (self.folder / name).exists():
                made_up.write_array(self.folder / name)
        fashion = self.folder / "fashion-mnist"
        if made_up.FASHION in text and not fashion.exists():
            made_up.write_fashion(fashion, self.fashion_test_images)
        return text.replace(made_up.FASHION, str(fashion))

    def shell(self, script):
        for program in OPTIONAL_PROGRAMS:
            if program in script.split() and not shutil.which(program):
                self.skip(f"there is no {program}")
        if "scripts/run" in script and (ROOT / "build").resolve() != BUILD:
            self.skip("scripts/run would make another build")
        command = ["bash", "-e", "-o", "pipefail", "-c", self.provide(script)]
        run = subprocess.run(
            command,
            cwd=self.folder,
            env={**os.environ, **self.environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        self.assertEqual(run.returncode, 0, f"\n{script}\n{run.stdout}\n{run.stderr}"[:4000])
        return run

    def run_commands(self, commands, variables=()):
        commands = [command for command in commands if not NOT_RUN.match(command)]
        variables = [*variables, *filter(re.compile(r"\w+=\S*$").match, commands)]
        run = self.shell("\n".join([*variables, *commands]))
        self.calls += [(variables, command) for command in commands if CALL.match(command)]
        return run, variables

    def compare(self, text, printed, block):
        is_same = shown.is_same_output(text, printed, "varies" in block.marks)
        self.assertTrue(is_same, f"the page shows\n{text}\nbut this was printed:\n{printed}")

    def take_sh(self, block):
        self.printed = self.run_commands(commands_in(block.text))[0].stdout

    def take_console(self, block):
        before, *exchanges = re.split(r"^\$ ((?:.*\\\n)*.*)\n", block.text, flags=re.MULTILINE)
        self.assertEqual(before, "", "a console block begins with '$ '")
        variables = []
        for command, text in zip(exchanges[::2], exchanges[1::2], strict=True):
            if not NOT_RUN.match(command):
                run, variables = self.run_commands([command], variables)
                if not shown.is_same_output(text, run.stderr + run.stdout, "varies" in block.marks):
                    self.compare(text, run.stdout, block)  # a page may leave the notes out

    def take_text_output(self, block):
        if self.printed is None and self.has_skipped:
            self.skip("the block above was skipped")
        self.assertIsNotNone(self.printed, "nothing above this printed anything")
        self.compare(block.text, self.printed, block)

    def take_python(self, block):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        code = compile("\n" * block.line + self.provide(block.text), "the page", "exec")
        printed = io.StringIO()
        try:
            with contextlib.redirect_stdout(printed), mock.patch.dict(os.environ, self.environment):
                exec(code, self.namespace)
        except ModuleNotFoundError as error:
            if error.name not in ["torch", "safetensors"]:
                raise
            self.skip("there is no PyTorch")
        except NameError:
            if not self.has_skipped:
                raise
            self.skip("it needs a block that was skipped")
        self.printed = printed.getvalue()

    def take_c(self, block):
        (self.folder / "main.c").write_text(self.provide(block.text))
        run = self.shell(
            "cc -std=c11 -Wall -Wextra -Werror main.c -Iinclude -Lbuild -lscree -pthread -lm"
            ' -Wl,-rpath,"$PWD/build" -o main\n./main'
        )
        self.assertNotIn("error", run.stderr)
        self.printed = run.stdout

    def take_c_prototypes(self, block):
        *declarations, rest = shown.tokens_of(block.text).split(";")
        self.assertEqual(rest.strip(), "", "a prototype ends in ';'")
        for declaration in declarations:
            self.assertTrue(declaration in known_declarations(), f"nothing has{declaration}")

    def take_csv(self, block):
        self.scree("inspect", "-", stdin=block.text)

    def take_expr(self, block):
        source = re.sub("#.*", "", block.text)

        def has(word):
            return re.search(rf"(^|;) *{word}\b", source, re.MULTILINE)

        if has("input"):
            return self.train_network(block.text)
        if has("loss"):
            return self.assertEqual(self.scree("compile", "-e", block.text).stderr, "")
        data = []
        if columns := re.search(r"^data (.*)", source, re.MULTILINE):
            headers = ["".join(m) for m in re.findall(r'\w+ = "(.*?)"|(\w+)', columns[1])]
            made_up.write_table(self.folder / "table.csv", headers)
            data = ["--data", "table.csv"]
        command = "fit" if has("fit") else "solve" if has("solve") else "minimize"
        run = self.scree(command, "-e", block.text, *data)
        self.assertNotIn("warning", run.stderr)
        self.printed = run.stdout

    def train_network(self, source):
        sizes = re.search(r"^input (.*?) *(#|$)", source, re.MULTILINE)[1].split(", ")
        shape = [3 if size == "steps" else int(size) for size in sizes]
        np.save(self.folder / "inputs.npy", np.ones([4, *shape], "u1"))
        np.save(self.folder / "labels.npy", np.ones([4, 3] if "steps" in sizes else [4], "u1"))
        data = ["--x=inputs.npy", "--y=labels.npy", "--epochs=1"]
        run = self.scree("train", "-e", source, *data, "-o", "/dev/null")
        self.assertNotIn("warning", run.stderr)

    def real_answers(self):
        """Runs the page's commands again, the latest first, and only as many as are asked for."""
        for variables, command in reversed(self.calls):
            if command not in self.answers:
                plain = re.sub(r"\s+(#|[|>]).*", "", command, flags=re.DOTALL)
                run = self.shell("\n".join([*variables, f"{plain} --json"]))
                self.answers[command] = parse_json(run.stdout) if run.stdout[:1] == "{" else {}
            yield self.answers[command]

    def assert_some_answer(self, block, fits):
        if not any(
            fits(each) for answer in self.real_answers() for each in shown.objects_in(answer)
        ):
            keys = "\n".join(str([*answer]) for answer in self.answers.values())
            self.fail(f"no command on the page gives the keys of\n{block.text}\nThey give:\n{keys}")

    def take_json(self, block):
        sample = shown.read_sample(block.text)
        self.assert_some_answer(block, lambda real: shown.has_same_keys(sample, real))

    def take_span(self, block):
        if re.fullmatch(r'\{"\w+"(, "\w+")*\}', block.text):
            keys = set(re.findall(r"\w+", block.text))
            self.assert_some_answer(block, lambda real: real.keys() == keys)
        elif call := CALL.fullmatch(block.text):
            self.take_call(block.text, *call.groups())

    def take_call(self, text, command, rest):
        """One that cannot be typed as it stands must still name a real command and its flags."""
        commands = re.findall(r"^  ([a-z]+)  ", output_of("--help"), re.MULTILINE)
        if command == "COMMAND":
            for each in commands:
                self.take_call(text.replace(command, each), each, rest)
            return
        words = shlex.split(rest)
        has_blank = any(re.match(r"[A-Z]+\b|\.\.\.|…", word) for word in words)
        has_operand = words and (words[0] in ["-e", "--help"] or not words[0].startswith("-"))
        if not has_blank and (has_operand or command in ["devices", "--help", "--version"]):
            self.run_commands([text])
        else:
            self.assertIn(command, commands)
            self.assertLessEqual(flags_in(rest), flags_in(output_of(command, "--help")))
