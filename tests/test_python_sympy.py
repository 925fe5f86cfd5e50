"""SymPy's expressions as sources, against SymPy's own values. Single points need no kernel."""

import numpy as np
import sympy as sp
from numpy.testing import assert_allclose
from sympy.codegen import cfunctions

from tests.support.package import PackageTest, scree

x, y = sp.symbols("x y", real=True)
i, j, n = sp.symbols("i j n", integer=True)
POINTS = [(0.375, 1.75), (-0.625, 0.25), (2.5, -1.25)]


class Spelling(PackageTest):
    def assert_same(self, expression, points=POINTS, reference=None):
        """Where SymPy's value is not real, scree's is NaN."""
        reference = expression if reference is None else reference
        f = scree.compile(expression, variables=[x, y])
        for point in points:
            exact = {x: sp.Rational(point[0]), y: sp.Rational(point[1])}
            wanted = complex(reference.subs(exact).doit().evalf(30))
            with self.subTest(str(expression), point=point):
                assert_allclose(f.value(point), np.nan if wanted.imag else wanted.real, rtol=1e-13)

    def test_every_function(self):
        names = """sin cos tan cot sec csc asin acos atan acot asec acsc sinh cosh tanh coth sech
            csch asinh acosh atanh acoth asech acsch exp log sqrt cbrt Abs sign floor ceiling frac
            erf erfc gamma digamma trigamma factorial sinc Heaviside"""
        for name in names.split():
            self.assert_same(3 / (getattr(sp, name)(x + y / 8) + 7))
        for function in (sp.atan2, sp.Max, sp.Min, sp.Mod, sp.Pow, cfunctions.hypot):
            self.assert_same(function(x, y))
        for name in ("exp2", "expm1", "log2", "log10", "log1p", "Sqrt", "Cbrt"):
            call = getattr(cfunctions, name)(x**2)
            self.assert_same(call, reference=call.expand(func=True))
        self.assert_same(sp.loggamma(x**2) + sp.polygamma(2, y) + sp.log(x**2, 3, evaluate=False))
        self.assert_same(sp.sinc(x), [(0, 0), (0.009, 0)])
        self.assert_same(sp.loggamma(x))
        for at in (0, 1e-200, -1e-200, -3, 1e100):
            wanted = (float(sp.acot(at)), -1 / (1 + at**2))
            assert_allclose(np.hstack(scree.compile(sp.acot(x))(at)), wanted, rtol=1e-14)

    def test_brackets(self):
        for text in [
            *("-x**2", "(-x)**3", "(-2)**floor(x)", "x/(2*y)", "1/(x*y)", "x - (y - 1)/3", "-1/x"),
            *("2**-x", "(x**2)**y", "2**(x**2)", "x**(-3/2)", "(1/3)**x", "1/(1/x + y)", "x/y**2"),
            *("x*(1/y)**2", "-(x + y)*(-3)", "2**(1/x)", "x/-2.5", "1/(1/x)", "x/(y/3)", "exp(-x)"),
        ]:
            for evaluate in (True, False):
                self.assert_same(sp.sympify(text, {"x": x, "y": y}, evaluate=evaluate))

    def test_numbers_keep_every_bit(self):
        for number, wanted in [
            (sp.Float(0.1 + 0.2), 0.1 + 0.2),
            (sp.Float("-1.23456789012345678901234e-300", 30), -1.23456789012345678901234e-300),
            (sp.Rational(-1, 3), -1 / 3),
            (sp.Rational(10**400 + 1, 3 * 10**400), 1 / 3),
            (sp.Integer(10**30), 1e30),
            (sp.pi, np.pi),
            (sp.E, np.e),
            (sp.EulerGamma, np.euler_gamma),
            (-sp.oo, -np.inf),
        ]:
            self.assertEqual(scree.compile(number * x).value(1), wanted)

    def test_branches(self):
        points = [*POINTS, (0, 0), (1, 1)]
        tests = [x < y, x <= y, sp.Eq(x, y), sp.Ne(x, y), (x > 0) & ((y > 1) | (x >= 2))]
        for test in [
            *tests,
            sp.Xor(x > 0, y > 0),
            ~((x > 0) & (y > 0)),
            sp.ITE(x > 0, y > 0, y < 1),
        ]:
            self.assert_same(sp.Piecewise((x + 5, test), (y - 5, True)), points)
        self.assert_same(sp.Piecewise((1, x < 0), (2, x < 1)), points)
        self.assert_same(sp.Heaviside(x) + 4 * sp.Heaviside(y, 1) + sp.KroneckerDelta(x, y), points)

    def test_sums_products_and_derivatives(self):
        for expression in [
            sp.Sum(x**i / (i + 3), (i, -2, 6)),
            sp.Sum(x * i + y * j**2, (j, 1, i), (i, 1, 4)),
            sp.Sum(x * i + y * j**2, (j, 1, 3), (i, 1, 4)),
            sp.Sum(x * i, (i, 5, 1)) + sp.Sum(y * i, (i, 2, 1)),
            sp.Product(x + i, (i, 1, 4)) + sp.Product(y + i, (i, 5, 2)),
            x * sp.Sum(x * y, (x, 1, 3)),
            sp.Sum(sp.Sum(x * i, (i, 1, 2)) * i, (i, 1, 3)),
            sp.Derivative(sp.sin(x * y) * x, x, 2, y),
        ]:
            self.assert_same(expression, reference=expression.doit())
        p = sp.IndexedBase("p")
        f = scree.compile(sp.Sum(i * p[i + 1] ** 2, (i, 1, n)), define={n: 10})
        self.assertEqual(f.variables, tuple(f"p[{k}]" for k in range(2, 12)))
        assert_allclose(f(np.ones(10))[1], 2 * np.arange(1, 11))
        self.assertEqual(scree.compile(sp.Sum(x**i, (i, 0, n)), define={n: 3.0}).value(2), 15)
        m = sp.Idx("m", (1, 3))
        self.assertEqual(scree.compile(sp.Sum(x * m, m)).value(2), 12)

    def test_any_name_is_a_variable(self):
        names = [
            "e",
            "E",
            "pi",
            "I",
            "sin",
            "if",
            "var",
            "inf",
            "x",
            "y",
            "xy",
            "x_",
            "data",
            "row",
        ]
        names += [
            "x'",
            "x_{1}",
            r"\alpha",
            "alpha",
            "α",
            "π",
            "x₁",
            "x1",
            "x²",
            "2",
            "a b",
            "#",
            "f",
        ]
        names += ["loss", "sum", "np", "weighted", "input", "to", "_", "e_", "µ", "μ", "ln", "oo"]
        symbols = [sp.Symbol(name) for name in names]
        weights = np.arange(1.0, len(names) + 1)
        terms = sum(int(weight) * symbol for weight, symbol in zip(weights, symbols, strict=True))
        f = scree.compile(terms + sp.E * sp.pi * sp.sin(1), variables=symbols)
        value, gradient = f(np.zeros(len(names)))
        self.assertEqual((f.variables, gradient.tolist()), (tuple(names), weights.tolist()))
        assert_allclose(value, np.e * np.pi * np.sin(1))

    def test_the_order_is_that_of_text(self):
        text = "x10 + 2*x2 + B + a + x_1 + x + x2b + x02"
        self.assertEqual(scree.Problem(sp.sympify(text)).variables, scree.Problem(text).variables)
        p, places = sp.IndexedBase("p"), (-10, -2, 0, 3)
        for elements in ([p[k] for k in places], [p[k, m] for k in places for m in places]):
            self.assertEqual(scree.Problem(sum(elements)).variables, tuple(map(str, elements)))

    def test_a_constant_removes_no_symbol(self):
        k = sp.Symbol("k")
        f = scree.compile(n * k * x + y, define={n: 0}, params={k: 2})
        self.assertEqual((f.variables, f([5, 7])[1].tolist()), (("x", "y"), [0, 1]))

    def test_params(self):
        k = sp.Symbol("k'")
        f = scree.compile(k * x, params={k: 3})
        self.assertEqual((f.value(2), dict(f.params)), (6, {"k'": 3}))
        f.params[k] = 4
        self.assertEqual(f.value(2), 8)

    def test_what_has_no_spelling_is_refused(self):
        for pattern, expression in [
            ("real", x + sp.I),
            ("real", x * sp.zoo),
            ("besselj", sp.besselj(0, x)),
            ("Integral", sp.Integral(x * y, (y, 0, 1))),
            ("no definition", sp.Function("sin")(x)),
            ("range of a double", sp.Float("1e400") * x),
            ("range of a double", sp.Rational(1, 10**400) * x),
            ("whole numbers", sp.Sum(x**i, (i, 0, sp.oo))),
            ("subscript", sp.IndexedBase("p")[i]),
            ("assumptions", n**2),
            ("two symbols", x + sp.Symbol("x")),
            ("not a number", x < 1),
            ("compare", sp.Piecewise((1, sp.Symbol("b")), (x, True))),
            ("no im", sp.im(sp.sqrt(x), evaluate=False)),
            ("one expression", [x, y]),
            ("== is not Eq", [x, x == y]),
        ]:
            self.refuses(pattern, scree.compile, expression)
        self.refuses("y is not among", scree.compile, x + y, variables=[x])
        self.refuses("in their order", scree.compile, x + y, variables={x, y})
        self.refuses("must be a symbol", scree.compile, x, variables=[x, x + 1])
        self.refuses("no such symbol", scree.compile, x, params={"k": 1})
        self.refuses("<=, >= or Eq", scree.minimize, [x, x > 0])


class Searches(PackageTest):
    def test_constraints_bounds_and_assumptions(self):
        z = sp.Symbol("z", positive=True)
        source = [(x - 2) ** 2 + (y - 2) ** 2 + (z + 1) ** 2, x + y <= 2]
        assert_allclose(scree.minimize(source, starts=20).x, [1, 1, 0], atol=1e-7)
        found = scree.minimize(source, bounds={x: (None, 0.5), z: (None, 5)}, starts=20)
        assert_allclose(found.x, [0.5, 1.5, 0], atol=1e-7)
        assert_allclose(scree.minimize(source, bounds=(-5, 5), starts=20).x, [1, 1, 0], atol=1e-7)

    def test_a_key_names_just_its_own_variables(self):
        p = sp.IndexedBase("p")
        order = [p[1], p[-1], *sp.symbols(["ab", r"a\ b"])]
        bounds = {p: ([1, 2], None), "a b": (3, None)}
        found = scree.minimize(sum(v**2 for v in order), variables=order, bounds=bounds, starts=20)
        assert_allclose(found.x, [2, 1, 0, 3], atol=1e-9)

    def test_equations(self):
        found = scree.solve([sp.Eq(x**2 + y**2, 25), x - y - 1], starts=100)
        assert_allclose([root.x for root in found.roots], [[-3, -4], [4, 3]])

    def test_a_fit(self):
        a, b, t = sp.symbols("a b t'")
        times, heights = np.arange(5.0), np.array([1.0, 2, 4, 5, 9])
        np.savetxt(
            self.folder / "t.csv", np.c_[heights, times], header="y,t'", delimiter=",", comments=""
        )
        model = sp.Eq(y, a * t + b)
        assert_allclose(scree.fit(model, {t: times, "y": heights}).x, np.polyfit(times, heights, 1))
        found = scree.fit(model, self.folder / "t.csv", variables=[a, b])
        assert_allclose(found.x, np.polyfit(times, heights, 1))
        for name, data in [
            ("y", {t: times, "height": heights}),
            ("t'", {"time": times, y: heights}),
        ]:
            self.refuses(f"no column for .*{name}, and the source does not", scree.fit, model, data)
        data = {t: times, y: heights, " X": times**2}
        self.refuses("no column for x,", scree.fit, sp.Eq(y, a * t + b * x), data)
        assert_allclose(scree.fit(model, data).x, np.polyfit(times, heights, 1))
        self.refuses("variables= must", scree.fit, model, self.folder / "t.csv")
        self.refuses(r"Eq\(measured", scree.fit, a * t + b, {t: times})
