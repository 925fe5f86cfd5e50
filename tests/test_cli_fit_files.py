"""The forms that a fit's tables, arrays and source may take: each gives the clean form's answer."""

import csv
import io
import shutil
import subprocess

import numpy as np
from numpy.testing import assert_allclose

from tests.support.program import ProgramTest, parse_json

LINE = "data t, y\nvar a\nvar b\nfit y = a + b*t\n"
CLEAN = "t,y\n1,2.5\n2,4.25\n3,-0.5\n4,8.75\n1200,1500.5\n"
ROWS = CLEAN.partition("\n")[2]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
T = np.array([0, 1, 2, 3, 5, 120])
Y = np.array([3, 1, 4, 100, 5, 90])


def reshaped(form, header):
    """The clean rows, each put through `form`."""
    return header + "".join(form.format(*row.split(",")) for row in ROWS.split())


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


class FilesTest(ProgramTest):
    def put(self, name, contents):
        is_text = isinstance(contents, str)
        (self.folder / name).write_bytes(contents.encode() if is_text else contents)
        return name

    def fit(self, *arguments, source=LINE, **how):
        """Returns the best fit, and leaves standard error in self.notes."""
        run = self.scree("fit", self.put("f.expr", source), *arguments, "--json", **how)
        self.notes = run.stderr
        self.answer = parse_json(run.stdout)
        return self.answer.get("best")

    def fit_table(self, table, *flags, **how):
        return self.fit(self.put("d.csv", table), *flags, **how)

    def assert_refused(self, arguments, *fragments, source=LINE):
        self.assert_fails(["fit", self.put("f.expr", source), *arguments], *fragments)


class Tables(FilesTest):
    def assert_all_clean(self, tables, note=None):
        clean = self.fit_table(CLEAN)
        for table in tables:
            with self.subTest(table):
                self.assertEqual(self.fit_table(table), clean)
                if note:
                    self.assertIn(note, self.notes)
                else:
                    self.assertEqual(self.notes, "")

    def test_the_clean_table_is_fitted(self):
        t, y = np.loadtxt(io.StringIO(ROWS), delimiter=",").T
        assert_allclose(self.fit_table(CLEAN)["x"], np.polyfit(t, y, 1)[::-1], rtol=1e-9)

    def test_delimiters(self):
        self.assert_all_clean(
            [
                *(CLEAN.replace(",", delimiter) for delimiter in [";", "\t", " ", ", ", "|"]),
                reshaped("{:>8}{:>10}\n", "       t         y\n"),
                reshaped("{:<8}{:<10}\n", "t       y\n"),
                CLEAN.replace("\n", ",\n"),
                "sep=;\n" + CLEAN.replace(",", ";"),
            ]
        )

    def test_decimal_commas_and_thousands(self):
        self.assert_all_clean(
            [
                *(SEMICOLONS.replace(";", delimiter) for delimiter in [";", "\t", "   "]),
                reshaped('{};"{}"\n', "t;y\n").replace(".", ",").replace(";", ","),
                SEMICOLONS.replace("1500,5", "1.500,5"),
                SEMICOLONS.replace("1500,5", "1\u00a0500,5"),
                CLEAN.replace("1500.5", '"1,500.5"'),
            ]
        )

    def test_quotes_and_unused_text(self):
        self.assert_all_clean(
            [
                reshaped('"{}","{}"\n', '"t","y"\n'),
                reshaped('{},"a, ""b""\nc",{}\n', "t,remark,y\n"),
                reshaped("2020-01-02 10:30,{1},n/a,{0},5 kg\n", "when,y,flag,t,load\n"),
                reshaped("New York  {:>5}  {:>7}\n", "city          t        y\n"),
            ]
        )

    def test_encodings_and_line_ends(self):
        text = reshaped("{}\t{}\t20 €\n", "t\ty\tGröße\n")
        self.assert_all_clean(
            (mark + text.replace("\n", end)).encode(encoding)
            for encoding in ["utf-8", "utf-16-le", "utf-16-be", "cp1252"]
            for mark in ([""] if encoding == "cp1252" else ["", "\ufeff"])
            for end in ["\n", "\r\n", "\r"]
        )
        self.assert_all_clean([CLEAN.rstrip()])

    def test_a_header_is_matched_in_any_encoding(self):
        clean = self.fit_table(CLEAN)
        source = LINE.replace("t, y", 't, y = "Größe (€)"')
        for encoding in ["utf-8", "utf-16", "cp1252"]:
            with self.subTest(encoding):
                table = f"t,Größe (€)\n{ROWS}".encode(encoding)
                self.assertEqual(self.fit_table(table, source=source), clean)

    def test_titles_comments_and_empty_rows(self):
        self.assert_all_clean(
            [
                "Growth, first run\n\n" + CLEAN,
                "Growth;\n;\n" + SEMICOLONS + ";\n;\n",
                "# made today\n" + CLEAN.replace("\n3", " # odd\n# checked\n\n3"),
                "\n\n" + CLEAN.replace("\n", "\n \n"),
                "# t y\n" + ROWS.replace(",", " "),
                "# " + CLEAN.replace("\n3", "\n# t,y\n3"),
                CLEAN.replace("\n3", "\nt,y\n3"),
            ]
        )
        self.assert_all_clean(
            ["Run,7\n" + CLEAN, "t,y\ns,mV\n" + ROWS, CLEAN + "Total,1515.5\n"], "skipped line"
        )

    def test_headers(self):
        self.assert_all_clean(
            ["T,Y\n" + ROWS, '  t , " y " \n' + ROWS, reshaped("{1},{0}\n", "Y,t\n")]
        )
        self.assert_all_clean(["t (s),Y [mV]\n" + ROWS], "took the column 'Y [mV]' for y")
        self.assert_all_clean(
            [ROWS, ROWS.replace(",", " "), SEMICOLONS.partition("\n")[2]],
            "no header, so took column 1 for t, column 2 for y",
        )

    def test_columns_are_chosen_by_name_header_or_number(self):
        clean = self.fit_table(CLEAN)
        table = reshaped("{1},9,{0}\n", "Flow Rate,t,Time (s)\n")
        for source in [
            'data t = "Time (s)", flow_rate; var a; var b; fit flow_rate = a + b*t',
            "data t = 3, y = 1; var a; var b; fit y = a + b*t",
        ]:
            with self.subTest(source):
                self.assertEqual(self.fit_table(table, source=source), clean)

    def test_a_table_may_be_piped(self):
        self.assertEqual(self.fit("-", stdin=SEMICOLONS), self.fit_table(CLEAN))

    def test_missing_values_are_left_out_and_counted(self):
        gaps = CLEAN.replace("\n3", "\n7,\n,7\nNaN,7\n7,nan\n7,#N/A\n3")
        self.assert_all_clean([gaps, gaps.replace(",", "\t")], "left out 5 of 10 rows")
        self.assertIn("the first is line 4", self.notes)
        self.assertEqual((self.answer["rows"], self.answer["rows_left_out"]), (5, 5))
        self.assert_all_clean([reshaped("{},{},,NaN\n", "t,y,unused,too\n")])

    def test_what_is_ambiguous_or_wrong_is_named(self):
        for table, *fragments in [
            ("t;y\n1;1,234\n2;2,345\n3;3,456\n", "d.csv:2:3", "ambiguous", "--decimal"),
            ("t;y\n1;1.5\n2;2,5\n3;4\n", "d.csv:3:3", "decimal comma"),
            ("t,y\n1,2,5\n2,4,25\n3,0,5\n", "d.csv:2:5", "3 fields"),
            ("1,2,3\n4,5,6\n7,8,9\n", "no header", "3 columns"),
            ("time,y\n" + ROWS, "no column 't'", 'data t = "time"'),
            (reshaped("{},{},0\n", "t,y,y\n"), "both match 'y'"),
            (CLEAN.replace("4.25", "4.25 mV"), "d.csv:3:3", "'4.25 mV', is not a number"),
            (f"# {CLEAN}# y,t\n5,6\n", "d.csv:7:1", "another order"),
            ("t,y\n1,\n2,NaN\n", "no rows left"),
            ("t,y\n", "no rows"),
            ("", "empty"),
            (CLEAN.encode("utf-16")[:-1], "not valid UTF-16"),
            (b"PK\3\4sheet", ".xlsx"),
        ]:
            with self.subTest(table):
                self.assert_refused([self.put("d.csv", table)], *fragments)
        self.assert_refused(["absent.csv"], "cannot read absent.csv")
        self.assert_refused(["."], "cannot read .")

    def test_the_decimal_flag_settles_an_ambiguous_table(self):
        table = "t;y\n1;1,234\n2;2,345\n3;3,456\n"
        for mark, slope in [(",", 1.111), (".", 1111)]:
            self.assertAlmostEqual(self.fit_table(table, "--decimal", mark)["x"][1], slope)

    def comma_locale(self):
        """Few machines have one installed, and a missing one acts as C does."""
        self.put(
            "comma.txt",
            'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n',
        )
        if shutil.which("localedef"):
            command = ["localedef", "--force", "--inputfile=comma.txt", "./comma"]
            subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        if not (self.folder / "comma" / "LC_NUMERIC").exists():
            self.skipTest("localedef cannot make a locale")
        return {"LOCPATH": str(self.folder), "LC_ALL": "comma"}

    def test_the_locale_changes_nothing(self):
        def written(env):
            table = reshaped("a,{},{}\n", "g,t,y\n")
            self.fit_table(table, "--by=g", "--output=out.csv", "--plot=out.svg", env=env)
            files = [(self.folder / name).read_bytes() for name in ["out.csv", "out.svg"]]
            return files, self.fit_table(SEMICOLONS, env=env)

        self.assertEqual(written(self.comma_locale()), written({"LC_ALL": "C"}))

    def test_group_names_stay_text_in_the_output(self):
        names = {"=1+1": "'=1+1", "@a": "'@a", "-x": "'-x", "-1.5": "-1.5", 'a,"b"': 'a,"b"'}
        table = io.StringIO()
        rows = [[name, *row.split(",")] for row in ROWS.split() for name in names]
        csv.writer(table).writerows([["+g", "t", "y"], *rows])
        clean = self.fit_table(CLEAN)
        self.fit_table(table.getvalue(), "--by=+g", "--output=out.csv")
        header, *written = csv.reader((self.folder / "out.csv").read_text().splitlines())
        self.assertEqual([header[0], *(row[0] for row in written)], ["'+g", *names.values()])
        for row in written:
            assert_allclose(np.array(row[1:3], dtype=float), clean["x"], rtol=1e-6)


class Arrays(FilesTest):
    def columns(self, t, y):
        return [f"--data=t={self.put('t.npy', t)}", f"--data=y={self.put('y.npy', y)}"]

    def assert_fits(self, arguments, t=T, y=Y):
        assert_allclose(self.fit(*arguments)["x"], np.polyfit(t, y, 1)[::-1], rtol=1e-9)

    def test_every_type_in_either_byte_order(self):
        for kind in ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]:
            y = {"f": -Y / 8, "i": -Y, "u": 2 * Y}[kind[0]]
            for dtype in ["<" + kind, ">" + kind]:
                with self.subTest(dtype):
                    self.assert_fits(self.columns(npy(T.astype(dtype)), npy(y.astype(dtype))), y=y)

    def test_every_version(self):
        for version in [(1, 0), (2, 0), (3, 0)]:
            with self.subTest(version):
                self.assert_fits(self.columns(npy(T, version), npy(Y, version)))
                self.assert_fits([self.put("d.npy", npy(np.column_stack([T, Y]), version))])

    def test_a_table_in_either_order(self):
        for order, dtype in [("C", ">f4"), ("F", "<f8"), ("F", ">i2")]:
            with self.subTest(order=order, dtype=dtype):
                table = np.column_stack([T, Y]).astype(dtype, order=order)
                self.assert_fits([self.put("d.npy", npy(table))])

    def test_a_batch_in_either_order(self):
        sets = np.array([Y, Y[::-1], -Y])
        for order, dtype in [("C", "<f8"), ("F", "<f8"), ("F", "<f4"), ("F", ">f2"), ("F", ">i4")]:
            with self.subTest(order=order, dtype=dtype):
                self.fit(
                    *self.columns(npy(T), npy(sets.astype(dtype, order=order))), "--output=o.npy"
                )
                wanted = np.polyfit(T, sets.T, 1)[::-1].T
                assert_allclose(np.load(self.folder / "o.npy")[:, :2], wanted, rtol=1e-5)

    def test_nan_is_left_out_and_counted(self):
        t, y = np.append(T, [np.nan, 7]), np.append(Y, [7, np.nan])
        table = self.put("d.npy", npy(np.column_stack([t, y])))
        for arguments in [self.columns(npy(t), npy(y.astype("f2"))), [table]]:
            with self.subTest(arguments):
                self.assert_fits(arguments)
                self.assertIn("left out 2 of 8 rows", self.notes)

    def test_what_is_not_an_array_of_numbers_is_refused(self):
        whole = npy(Y.astype("f8"))
        for contents, fragment in [
            (npy(Y.astype(object)), "Python objects"),
            (npy(Y.astype(complex)), "'<c16'"),
            (npy(Y.astype("U3")), "'<U3'"),
            (npy(np.zeros(6, [("y", "f8")])), "named fields"),
            (npy(np.zeros((2, 2, 6))), "3 dimensions"),
            (whole[:-1], "cut short"),
            (whole[:128], "cut short"),
            (whole[:40], "cut short"),
            (whole[:7], "cut short"),
            (whole + whole, "more bytes"),
            (whole.replace(b"NUMPY\1", b"NUMPY\4"), "version 4.0"),
            (whole.replace(b"shape", b"shake"), "damaged"),
            (b"", "does not start as a .npy file"),
        ]:
            for arguments in [self.columns(npy(T), contents), ["y.npy"]]:
                with self.subTest(fragment, arguments=arguments):
                    self.assert_refused(arguments, "y.npy", fragment)

    def test_columns_must_match(self):
        self.assert_refused(self.columns(npy(T), npy(Y[1:])), "y.npy has the shape (5,)", "(6,)")
        self.assert_refused(self.columns(npy(T), npy(Y))[:1], "--data y=FILE.npy")


class Sources(FilesTest):
    def assert_all_clean(self, sources):
        clean = self.fit_table(CLEAN)
        for source in sources:
            with self.subTest(source):
                best = self.fit_table(CLEAN, source=source)
                assert_allclose([*best["x"], best["value"]], [*clean["x"], clean["value"]], 1e-9)
                self.assertEqual(self.notes, "")

    def test_encodings_and_line_ends(self):
        text = "# Größe\n" + LINE.replace("*", " ×\n")
        self.assert_all_clean(
            (mark + text.replace("\n", end)).encode(encoding)
            for encoding in ["utf-8", "utf-16-le", "utf-16-be"]
            for mark in ["", "\ufeff"]
            for end in ["\n", "\r\n", "\r"]
        )

    def test_statements_end_and_go_on(self):
        self.assert_all_clean(
            [
                LINE.rstrip(),
                LINE.replace("\n", "; "),
                LINE.replace("\n", " # a; b = (\n\n\t"),
                LINE.replace(" + ", " +\n"),
                LINE.replace(" + ", "\n    + "),
                LINE.replace(" + ", " # the intercept\n\t+ "),
                LINE.replace(" = ", " =\n"),
                LINE.replace("t, y", "t,\ny"),
                LINE.replace("a + b*t", "(\na\n+ b*t\n)"),
            ]
        )

    def test_pasted_text(self):
        self.assert_all_clean(
            [
                LINE.replace(" ", "\u00a0"),
                LINE.replace("+ b*t", "− (−b·t)"),
                LINE.replace("b*t", "b*np.sqrt(t²)*math.cos(2π)"),
                LINE.replace("b*t", "b*Abs(t)**1"),
                "data t, y; var α; var pente_é; fit y = α + pente_e\u0301*t",
            ]
        )

    def test_names_and_definitions(self):
        self.assert_all_clean(
            [
                "data t, y; var gamma; var e; fit y = gamma + e*t",
                "data half = 1, float = 2; var local; var by; fit float = local + by*half",
                "data t, y; var p[2]; fit y = sum(p[i]*t^i for i in 0..1)",
                "data t, y; var a; var b; line(u) = a + b*u; fit line(t) = y",
                "data t; data y; var a; var b; rise = b*t; fit y = a + rise weighted by 1",
            ]
        )

    def test_the_source_may_be_piped(self):
        clean = self.fit_table(CLEAN)
        self.assertEqual(self.json("fit", "-", "d.csv", stdin=LINE)["best"], clean)

    def test_a_fault_is_placed_in_any_encoding(self):
        table = [self.put("d.csv", CLEAN)]
        for encoding in ["utf-8-sig", "utf-16"]:
            with self.subTest(encoding):
                source = LINE.replace("b*t", "b×tt").replace("\n", "\r\n").encode(encoding)
                self.assert_refused(table, "f.expr:4:15", "fit y = a + b×tt\n", source=source)
        self.assert_refused(
            table,
            "f.expr:1:5",
            "save the file as UTF-8",
            source=f"# Größe\n{LINE}".encode("cp1252"),
        )
        self.assert_refused(table, "f.expr:1:1", "#", source="// a line\n" + LINE)
