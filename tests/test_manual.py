"""The installed man page and completions, against the program's help."""

import os
import pty
import re
import subprocess

from tests.support.installing import InstalledTest, install_and_move, needs, run, scratch_folder
from tests.support.program import SCREE, read_terminal

# What is typed, and the arguments that result.
TYPING = {
    "mini\t": "minimize",
    "--vers\t": "--version",
    "minimize --meth\tbf\t": "minimize --method bfgs",
    "minimize --method=nes\t": "minimize --method=nesterov",
    "minimize pro\t--no-p\t": "minimize problem.expr --no-polish",
    "minimize --init pro\t": "minimize --init problem.expr",
    "minimize --starts pro\t": "minimize --starts pro",
    "minimize --epo\t": "minimize --epo",
    "train -o pro\t--epo\t": "train -o problem.expr --epochs",
    "compile --target cu\t": "compile --target cuda",
    "minimize --target cu\t": "minimize --target cu",
}


def commands():
    names = re.findall(r"^  (\w+)  ", run(SCREE, "--help"), re.M)
    assert "minimize" in names
    return names


def flags(command):
    """The names of each flag, and its line of help."""
    lines = re.findall(r"^  (-.*)", run(SCREE, command, "--help"), re.M)
    assert lines
    return [(re.match(r"(-\w, )?\S+", line)[0].split(", "), line) for line in lines]


def squeeze(text):
    return " ".join(text.split())


class Manual(InstalledTest):
    @classmethod
    def setUpClass(cls):
        cls.share = install_and_move(scratch_folder(cls.addClassCleanup)) / "share"
        cls.bash = cls.share / "bash-completion/completions/scree"

    def setUp(self):
        super().setUp()
        (self.folder / "problem.expr").touch()

    @needs("man")
    def test_the_man_page_renders_cleanly_with_every_flag(self):
        env = {"MANPATH": self.share / "man", "MANWIDTH": 80, "LC_ALL": "C.UTF-8"}
        run("man", "--warnings=w", "scree", env=env)
        page = run("man", "scree", env={**env, "MANWIDTH": 500})
        self.assertTrue(page.isascii())
        common = page[page.index("\nOPTIONS") : page.index("\nCOMMANDS")]
        for command in commands():
            section = re.search(rf"^   scree {command} .*?(?=^ {{0,3}}\S)", page, re.M | re.S)[0]
            for _, line in flags(command):
                self.assertIn(squeeze(line), squeeze(common + section))

    @needs("man")
    def test_the_examples_of_the_man_page_run(self):
        page = run("man", "scree", env={"MANPATH": self.share / "man", "MANWIDTH": 500})
        examples = re.findall(r"^ +scree (.*)", page[page.index("\nEXAMPLES") :], re.M)
        self.assertEqual(len(examples), 3)
        (self.folder / "decay.csv").write_text("t,y\n0,5.02\n1,3.33\n2,2.26\n3,1.49\n")
        for example in examples:
            run("sh", "-c", f'"$0" {example} --quiet', SCREE, cwd=self.folder)

    def offered_by_bash(self, *words):
        script = """source "$0"; COMP_WORDS=(scree "$@"); COMP_CWORD=$#; compopt() { :; }
                    _scree scree "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                    printf '%s\\n' "${COMPREPLY[@]}" """
        return sorted(run("bash", "-c", script, self.bash, *words).split())

    def test_bash_offers_every_command_flag_and_word(self):
        self.assertEqual(self.offered_by_bash(""), sorted(commands()))
        checked = set()
        for command in commands():
            names = sorted(name for names, _ in flags(command) for name in names)
            self.assertEqual(self.offered_by_bash(command, "-"), names)
            for name in set(names) - {"--device"}:
                if words := self.offered_by_bash(command, name, ""):
                    refusal = run(SCREE, command, name, "?", code=2)
                    accepted = re.search(r"must be (.*), not", refusal)[1]
                    self.assertEqual(words, sorted(re.split(", | or ", accepted)))
                    checked.add(name)
        self.assertLessEqual({"--method", "--optimizer", "--precision"}, checked)

    def assert_completes(self, shell, setup):
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "dumb"}
        streams = {"stdin": device, "stdout": device, "stderr": device}
        process = subprocess.Popen(
            shell, cwd=self.folder, env=env, start_new_session=True, **streams
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(device)

        # Keys that came before the prompt would meet the terminal's editor, not the shell's.
        def enter(line):
            os.write(terminal, f"{line}\n".encode())
            return read_terminal(terminal, until=b"ready>")

        enter(f"""{setup}; scree() {{ echo "got[$*]"; }}; PS1='ready''>'""")
        for typed, expected in TYPING.items():
            os.write(terminal, f"scree {typed}\n".encode())
            shown = read_terminal(terminal, until=b"]\r\n")
            if "ready>" not in shown.partition("got[")[2]:
                read_terminal(terminal, until=b"ready>")
            got = re.search(r"got\[(.*)\]", shown)[1]
            self.assertEqual(got.replace("=", " ").split(), expected.replace("=", " ").split())

    def test_bash_completes(self):
        self.assert_completes(["bash", "--norc", "-i"], f"source {self.bash}")

    @needs("zsh")
    def test_zsh_completes(self):
        setup = f"fpath+=({self.share}/zsh/site-functions); autoload compinit; compinit -u -D"
        self.assert_completes(["zsh", "-f", "-i"], setup)

    @needs("fish")
    def test_fish_completes(self):
        def offered(line):
            script = "source $argv[1]; complete -C $argv[2]"
            file = self.share / "fish/vendor_completions.d/scree.fish"
            output = run("fish", "--no-config", "-c", script, file, line, cwd=self.folder, env=home)
            return sorted(choice.split("\t")[0] for choice in output.splitlines())

        home = {"HOME": scratch_folder(self.addCleanup)}
        self.assertEqual(offered("scree "), sorted(commands()))
        self.assertEqual(offered("scree minimize --method bf"), ["bfgs"])
        self.assertEqual(offered("scree minimize pro"), ["problem.expr"])
        self.assertEqual(offered("scree minimize --starts pro"), [])
        for command in commands():
            names = sorted(name for names, _ in flags(command) for name in names)
            self.assertEqual(offered(f"scree {command} -"), names)
