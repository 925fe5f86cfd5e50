"""What every command shares, and the commands that build no kernel."""

import re
import resource
import signal

from tests.support.markdown import PAGES
from tests.support.program import EXAMPLES, HIMMELBLAU, ProgramTest, read_terminal

COMMANDS = ["devices", "diff", "eval", "compile", "minimize", "solve"]
EULER = "c*x^2 + d*x + e"  # gets a warning


class Arguments(ProgramTest):
    def test_help_and_version(self):
        overview = self.scree("--help").stdout
        for command in COMMANDS:
            self.assertIn(f"  {command} ", overview)
            self.assertIn(f"usage: scree {command}", self.scree(command, "--help").stdout)
        self.assertEqual(self.scree(code=2).stderr, overview)
        self.assertRegex(self.scree("--version").stdout, r"\Ascree \d+\.\d+\.\d+\n\Z")

    def test_the_manual_has_every_flag(self):
        manual = set(re.findall(r"--[a-z-]+", "".join(page.read_text() for page in PAGES)))
        for command in re.findall(r"^  ([a-z]+)  ", self.scree("--help").stdout, re.MULTILINE):
            flags = set(re.findall(r"--[a-z-]+", self.scree(command, "--help").stdout))
            self.assertEqual(flags - manual, set())

    def test_bad_usage_names_its_cause(self):
        search = ["minimize", HIMMELBLAU]
        cases = [
            (["minimzie"], "did you mean 'minimize'"),
            (["maximize"], "'scree minimize' also"),
            (["diff"], "needs a source"),
            (["diff", "absent.expr"], "cannot read absent.expr"),
            (["diff", "x^2"], "-e 'x^2'"),
            (["diff", HIMMELBLAU, HIMMELBLAU], "takes one file"),
            (["diff", HIMMELBLAU, "-e", "x"], "given twice"),
            (["diff", HIMMELBLAU, "--hesian"], "did you mean '--hessian'"),
            (["diff", HIMMELBLAU, "--hessian=no"], "takes no value"),
            (["diff", HIMMELBLAU, "--starts", "5"], "does not take --starts"),
            (["diff", HIMMELBLAU, "-D", "n=3"], "no const named 'n'"),
            (["diff", HIMMELBLAU, "--param", "k=3"], "no param named 'k'"),
            (["diff", HIMMELBLAU, "-o", "-", "--json"], "standard output"),
            (["devices", "file"], "takes no file"),
            (["compile", HIMMELBLAU, "--name", "2d"], "--name must be"),
            ([*search, "--starts"], "--starts needs a value"),
            ([*search, "--starts", "--json"], "--starts needs a value"),
        ]
        bad_values = {
            "--starts": ["0", "-1", "1.5", "10x", "", "1e30"],
            "--steps": ["-1", "many"],
            "--seed": ["-1", "18446744073709551616"],
            "--lr": ["0", "-1", "nan", "inf", "0,1", "1e999"],
            "--momentum": ["1", "-0.1"],
            "--tol": ["-1"],
            "--time": ["0", "1s"],
            "--target": ["nan"],
            "--top": ["0"],
            "--start-in": ["1", "2,1", "0,inf", "0,1,2"],
            "--precision": ["f16"],
            "--method": ["newton"],
            "--param": ["k", "k=two"],
        }
        for flag, values in bad_values.items():
            cases += [([*search, flag, value], f"{flag} must be") for value in values]
        for arguments, fragment in cases:
            with self.subTest(arguments):
                self.assert_fails(arguments, fragment)

    def test_what_this_version_lacks_is_refused(self):
        for arguments, fragment in [
            (["compile", HIMMELBLAU, "--target", "metal"], "opencl, cuda or c, not 'metal'"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(arguments, fragment)

    def test_a_source_that_does_not_suit_the_command_is_refused(self):
        self.assert_fails(["fit", HIMMELBLAU, "data.csv"], "uses no data")
        self.assert_fails(["minimize", HIMMELBLAU, "--data", "data.csv"], "uses no data")
        for loss in ["loss = mse", "loss = cross_entropy"]:
            for command in [["eval", "--at", "1"], ["minimize"], ["solve"]]:
                self.assert_fails([*command, "-e", loss], "is a loss")
        for command in ["diff", "compile", "minimize", "solve"]:
            self.assert_fails([command, "-e", "2 + 3"], "no variables")


class Sources(ProgramTest):
    def test_a_file_standard_input_and_text_mean_the_same(self):
        text = HIMMELBLAU.read_text()
        expected = self.scree("diff", HIMMELBLAU).stdout
        self.assertIn("df_dy = ", expected)
        self.assertEqual(self.scree("diff", "-e", text).stdout, expected)
        self.assertEqual(self.scree("diff", "-", stdin="#\n" * 100000 + text).stdout, expected)
        (self.folder / "-wide.expr").write_text(text, encoding="utf-16")
        self.assertEqual(self.scree("diff", "--", "-wide.expr").stdout, expected)

    def test_a_formula_may_begin_with_a_minus(self):
        self.assertIn("df_dx = -2*x\n", self.scree("diff", "-e", "-x^2").stdout)

    def test_the_last_setting_of_a_const_or_param_wins(self):
        source = "const n = 2; param k = 1; var x[n]; minimize k*sum(x)"
        flags = ["-D", "n=9", "-Dn=1+2", "--param", "k=5", "--param=k=-0.5"]
        answer = self.json("diff", "-e", source, *flags)
        self.assertEqual(answer["variables"], ["x[0]", "x[1]", "x[2]"])
        self.assertIn("param k = -0.5\n", answer["source"])

    def test_an_error_shows_its_place(self):
        (self.folder / "bad.expr").write_text("var x\nminimize x +* 2\n")
        run = self.scree("diff", "bad.expr", "--json", "--quiet", code=2)
        heading, line, caret = run.stderr.splitlines()[:3]
        self.assertRegex(heading, r"\Abad\.expr:2:13: error: ")
        self.assertEqual(line[caret.index("^")], "*")
        self.assertEqual(run.stdout, "")
        self.assert_fails(["diff", "-"], "<stdin>:1:4: ", stdin="x +* 2")

    def test_quiet_drops_warnings(self):
        self.assertIn("warning: ", self.scree("diff", "-e", EULER).stderr)
        self.assertEqual(self.scree("diff", "-e", EULER, "--quiet").stderr, "")

    def test_colour_needs_a_terminal_and_no_no_color(self):
        self.assertNotIn("\033", self.scree("diff", "-e", EULER).stderr)
        for env, coloured in [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]:
            process, terminal = self.start_on_terminal("diff", "-e", EULER, env=env)
            shown = read_terminal(terminal)
            self.finish(process)
            self.assertIn("warning:", shown)
            self.assertEqual("\033" in shown, coloured)

    def test_ctrl_c_while_reading_exits_130(self):
        process = self.start("minimize", "-")
        process.stdin.write("#\n" * 2**20)  # more than a pipe holds, so the program has begun
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        self.finish(process, code=130)


class Devices(ProgramTest):
    def test_the_table_and_the_json_agree(self):
        devices = self.json("devices")["devices"]
        rows = self.scree("devices").stdout.splitlines()[1:]
        self.assertEqual([device["index"] for device in devices], list(range(len(rows))))
        self.assertEqual(sum(device["default"] for device in devices), 1)
        for device, row in zip(devices, rows, strict=True):
            self.assertIn(device["name"], row)
            self.assertEqual("(default)" in row, device["default"])

    def test_an_absent_device_is_no_fallback(self):
        evaluate = ["eval", HIMMELBLAU, "--at", "1,2"]
        self.assert_fails([*evaluate, "--device", "abacus"], "abacus", code=3)
        self.assert_fails([*evaluate, "--device", "99"], "99", code=3)
        self.assert_fails(
            ["minimize", HIMMELBLAU], "abacus", code=3, env={"SCREE_DEVICE": "abacus"}
        )
        self.scree("devices", "--device", "0", env={"SCREE_DEVICE": "abacus"})

    def test_only_kernels_need_a_driver(self):
        env = {"OCL_ICD_VENDORS": f"{self.folder}/", "OCL_ICD_FILENAMES": ""}
        self.assert_fails(["devices"], "no OpenCL device", "note: ", code=3, env=env)
        self.assert_fails(["eval", HIMMELBLAU, "--at", "1,2"], code=3, env=env)
        self.scree("diff", HIMMELBLAU, env=env)
        self.scree("compile", HIMMELBLAU, env=env)


class GeneratedText(ProgramTest):
    def test_every_example_compiles_and_its_derivatives_parse_again(self):
        for path in EXAMPLES.glob("*.expr"):
            with self.subTest(path.name):
                if path.with_suffix(".csv").exists():
                    self.assert_fails(["compile", path], "this depends on data")
                    continue
                self.assertIn(f"kernel void {path.stem}_", self.scree("compile", path).stdout)
                text = self.scree("diff", path, "--hessian").stdout
                self.assertIn("\nd2f_d", text)
                self.assertEqual(self.scree("diff", "-", stdin=text).stderr, "")

    def test_compile_follows_its_flags(self):
        plain = self.scree("compile", HIMMELBLAU, "--target", "opencl").stdout
        self.assertIn("float himmelblau_gradient(const float *x,", plain)
        self.assertNotIn("hessian", plain)
        flags = ["--name", "h", "--precision", "f64", "--hessian"]
        self.assertIn("double h_hessian(", self.scree("compile", HIMMELBLAU, *flags).stdout)

    def test_a_stem_becomes_an_identifier(self):
        for file, name in [("six-hump.v2.expr", "six_hump_v2"), ("2d.expr", "f_2d"), ("é", "f")]:
            (self.folder / file).write_text("x^2")
            self.assertIn(f"float {name}_value(", self.scree("compile", file).stdout)
        self.assertIn("float f_value(", self.scree("compile", "-", stdin="x^2").stdout)

    def test_output_goes_to_the_file_alone(self):
        for command in ["diff", "compile"]:
            expected = self.scree(command, HIMMELBLAU).stdout
            self.assertEqual(self.scree(command, HIMMELBLAU, "-o", "out").stdout, "")
            self.assertEqual((self.folder / "out").read_text(), expected)
            self.assertEqual(self.scree(command, HIMMELBLAU, "-o", "-").stdout, expected)

    def test_a_failure_keeps_the_old_file(self):
        def fill_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        (self.folder / "out.cl").write_text("old")
        self.assert_fails(["compile", "-e", "x +", "-o", "out.cl"])
        self.assert_fails(["compile", HIMMELBLAU, "-o", "absent/out.cl"], "absent/out.cl")
        self.assert_fails(["compile", HIMMELBLAU, "-o", "out.cl"], code=3, preexec_fn=fill_disk)
        self.assertEqual((self.folder / "out.cl").read_text(), "old")
        self.assertEqual(self.files(), ["out.cl"])

    def test_a_full_standard_output_is_a_system_failure(self):
        with open("/dev/full", "w") as full:
            run = self.scree("diff", HIMMELBLAU, stdout=full, code=3)
        self.assertIn("cannot write to standard output", run.stderr)
