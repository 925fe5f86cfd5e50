"""scree.torch.loss against the same formulas in PyTorch, in f64, on each kind of device."""

import copy
import math
import os
import pickle
import tempfile
import threading
import unittest
from functools import cache
from pathlib import Path
from unittest import mock

try:
    import torch
except ImportError:
    raise unittest.SkipTest("there is no PyTorch") from None

import scree
import scree.torch
import torch.nn.functional as F
import torch.utils.checkpoint
from scree.torch import _cuda, _formula, _nvidia
from torch.fx.experimental.proxy_tensor import make_fx

POWER = "param k = 2\nparam shift = 0\nloss(y, t) = k*(y - t + shift)^2 + sin(y)"
EXTREMES = "loss(y[k], t[k]) = max(y[i]*exp(t[i]) for i in 0..k-1) - min(y) + y[0]*t[0]"
PRODUCT = "loss(y[k], t[k]) = prod(1 + y[i]*t[i]/k for i in 0..k-1)*norm(y)"
NEIGHBOURS = "loss(y[k], t[k]) = sum((y[i + 1] - y[i])^2*t[i] for i in 0..k-2)"


def focal(y, t):
    log_p = y.log_softmax(-1)
    return -(t * (1 - log_p.exp()) ** 2 * log_p).sum(-1)


REFERENCES = {
    "log_cosh": lambda y, t: (y - t).cosh().log(),
    "binary_focal": lambda y, t: (
        (1 - t) * y.sigmoid() ** 2 * F.softplus(y) + t * (-y).sigmoid() ** 2 * F.softplus(-y)
    ),
    "cross_entropy": lambda y, t: -(t * y.log_softmax(-1)).sum(-1),
    "focal": focal,
    POWER: lambda y, t: 2 * (y - t) ** 2 + y.sin(),
    EXTREMES: lambda y, t: (y * t.exp()).amax(-1) - y.amin(-1) + y[..., 0] * t[..., 0],
    PRODUCT: lambda y, t: (1 + y * t / y.shape[-1]).prod(-1) * y.norm(dim=-1),
    NEIGHBOURS: lambda y, t: (y.diff() ** 2 * t[..., :-1]).sum(-1),
}
TOLERANCES = {torch.float64: 1e-11, torch.float32: 2e-5, torch.float16: 1e-3, torch.bfloat16: 8e-3}

shared_loss = cache(scree.torch.loss)


class OnAnyDevice:
    device = None

    def setUp(self):
        torch.manual_seed(0)

    def pair(self, *shape, dtype=torch.float32):
        y = (2 * torch.randn(shape, device=self.device)).to(dtype)
        return y.requires_grad_(), torch.rand(shape, device=self.device).to(dtype)

    def assert_near(self, got, expected, tolerance):
        self.assertEqual(got.shape, expected.shape)
        allowed = tolerance * expected.abs().max().item()
        torch.testing.assert_close(got.double(), expected.double(), rtol=0, atol=allowed)

    def check(self, source, y, t, reduction="mean", upstream=None, dense=None):
        """`dense` is the rows that labels stand for."""
        exact = y.detach().double().requires_grad_()
        expected = REFERENCES[source](exact, (t if dense is None else dense).double())
        if reduction != "none":
            batch = len(y) if reduction == "mean" and expected.dim() else 1
            expected = expected.sum() / batch
        got = shared_loss(source, reduction=reduction)(y, t)
        self.assert_near(got, expected, TOLERANCES[got.dtype])
        weight = torch.randn_like(got) if upstream is None else torch.full_like(got, upstream)
        (slope,) = torch.autograd.grad(got, y, weight)
        (expected_slope,) = torch.autograd.grad(expected, exact, weight.double())
        self.assertEqual(slope.dtype, y.dtype)
        self.assert_near(slope, expected_slope, TOLERANCES[y.dtype])
        return got

    def test_each_loss_agrees_with_pytorch(self):
        for source in REFERENCES:
            with self.subTest(source):
                self.check(source, *self.pair(67, 301), upstream=1)

    def test_reductions_in_f64(self):
        for source in ("log_cosh", "focal"):
            for reduction in ("mean", "sum", "none"):
                with self.subTest(source=source, reduction=reduction):
                    self.check(source, *self.pair(5, 3, 1031, dtype=torch.float64), reduction)

    def test_any_rank_and_size(self):
        for shape in [(), (1,), (7,), (2049,), (100_003, 1), (2, 3, 4, 5)]:
            with self.subTest(shape):
                self.check("log_cosh", *self.pair(*shape))
        narrow = [(5,), (3, 2), (40_001, 10), (9, 33), (2, 3, 100), (3, 500), (3, 2000)]
        for shape in [*narrow, (200, 9001), (3, 70_001), (1, 1 << 21)]:
            for source in ("focal", EXTREMES):
                with self.subTest(source=source, shape=shape):
                    self.check(source, *self.pair(*shape))

    def test_a_long_sum_keeps_its_digits(self):
        y = torch.full((1, 1 << 22), 0.3, device=self.device, requires_grad=True)
        t = torch.full_like(y, 0.1)
        t[:, ::2] = 0.7
        for source in (POWER, "cross_entropy"):
            self.check(source, y, t)

    def test_narrow_and_mixed_types(self):
        for source in ("binary_focal", "cross_entropy"):
            for dtype in (torch.float16, torch.bfloat16):
                with self.subTest(source=source, dtype=dtype):
                    got = self.check(source, *self.pair(9, 700, dtype=dtype), upstream=1)
                    self.assertEqual(got.dtype, torch.float32)
        y, t = self.pair(9, 700)
        self.assertEqual(self.check("log_cosh", y, t.double()).dtype, torch.float64)
        for dtype in (torch.bool, torch.int64):
            self.check("binary_focal", y, (t > 0.5).to(dtype))

    def test_a_scaled_half_gradient_does_not_underflow(self):
        y = torch.full((1 << 20,), 0.01, dtype=torch.float16, device=self.device)
        self.check("log_cosh", y.requires_grad_(), torch.zeros_like(y), upstream=65536)

    def test_autocast(self):
        layer = torch.nn.Linear(4, 3, device=self.device)
        x, t = torch.randn(8, 4, device=self.device), self.pair(8, 3)[1]
        with torch.autocast(self.device, torch.bfloat16):
            self.assertEqual(self.check("log_cosh", layer(x), t).dtype, torch.float32)

    def test_views(self):
        y, t = self.pair(6, 5, 4, 300)
        last = torch.channels_last
        views = {
            "misaligned": (y.flatten()[1:], t.flatten()[:-1]),
            "transposed": (y.transpose(0, 3), t.transpose(0, 3)),
            "strided": (y[..., ::2], t[..., 1::2]),
            "expanded": (y, t[:1].expand_as(y)),
            "channels last": (y.contiguous(memory_format=last), t.contiguous(memory_format=last)),
            "unlike": (y.contiguous(memory_format=last), t),
            "negated": (y, torch._neg_view(t)),
        }
        for name, pair in views.items():
            for source, reduction in [
                ("log_cosh", "mean"),
                ("log_cosh", "none"),
                ("focal", "mean"),
            ]:
                with self.subTest(name, source=source, reduction=reduction):
                    self.check(source, *pair, reduction)

    def test_labels(self):
        y, _ = self.pair(50, 3, 11)
        labels = torch.randint(11, (50, 3), device=self.device)
        for dtype in (torch.int64, torch.uint8):
            self.check("cross_entropy", y, labels.to(dtype), dense=F.one_hot(labels, 11))
        loss = shared_loss("cross_entropy", reduction="mean")
        self.assert_near(loss(y[:, 0], labels[:, 0]), F.cross_entropy(y[:, 0], labels[:, 0]), 1e-6)
        for bad in (11, -100, 1 << 32):
            labels[7, 1] = bad
            if self.device == "cpu":
                self.assertRaisesRegex(IndexError, f"label {bad} is not", loss, y, labels)
            else:
                got = loss(y, labels)
                self.assertTrue(got.isnan() and torch.autograd.grad(got, y)[0][7, 1].isnan().all())

    def test_edges(self):
        y = torch.zeros(3, 5000, device=self.device)
        y[0, 77], y[1, [3, 4000]], y[2, 1] = math.nan, 2, -math.inf
        t = torch.zeros_like(y)
        got = shared_loss(EXTREMES, reduction="none")(y.requires_grad_(), t)
        self.assertTrue(got[0].isnan())
        self.assertEqual(got[1:].tolist(), [2, math.inf])
        self.assertEqual(torch.autograd.grad(got[1], y)[0][1, [3, 4000]].tolist(), [0.5, 0.5])

        y = torch.tensor([1e8, -1e8, 1e-5] * 16, device=self.device, requires_grad=True)
        got = shared_loss("log_cosh", reduction="none")(y, torch.zeros_like(y))
        expected = y.new_tensor([1e8, 1e8, 5e-11] * 16)
        torch.testing.assert_close(got, expected, rtol=1e-6, atol=0)
        slope = torch.autograd.grad(got.sum(), y)[0]
        torch.testing.assert_close(slope, y.detach().tanh(), rtol=1e-6, atol=0)

    def test_empty_tensors(self):
        for source, shape in [("log_cosh", (0, 4)), ("focal", (0,))]:
            y, t = self.pair(0, 4)
            self.assertTrue(shared_loss(source, reduction="mean")(y, t).isnan())
            self.assertEqual(shared_loss(source, reduction="none")(y, t).shape, shape)
            total = shared_loss(source, reduction="sum")(y, t)
            total.backward()
            self.assertEqual((total.item(), y.grad.shape), (0, (0, 4)))

    def test_finite_differences(self):
        y, t = self.pair(3, 4, dtype=torch.float64)
        for source in ("log_cosh", "focal"):
            loss = shared_loss(source, reduction="mean")
            self.assertTrue(torch.autograd.gradcheck(loss, (torch.nn.Parameter(y), t)))

    def test_backward_twice(self):
        y, t = self.pair(7, 9)
        loss = copy.deepcopy(shared_loss(POWER, reduction="mean"))
        result = loss(y, t)
        (first,) = torch.autograd.grad(3 * result, y, retain_graph=True)
        loss.params["k"] = 50  # too late for this result
        (second,) = torch.autograd.grad(result, y)
        self.assert_near(second, (4 * (y - t) + y.cos()).detach() / 7, 1e-6)
        self.assert_near(first, 3 * second, 1e-6)
        self.assertRaisesRegex(RuntimeError, "second time", result.backward)

        result = loss(y, t)
        result.backward(retain_graph=True)
        t.add_(1)
        self.assertRaisesRegex(RuntimeError, "inplace", result.backward)

    def test_without_a_gradient(self):
        y, t = self.pair(7, 90)
        for source in ("log_cosh", "focal"):
            loss = shared_loss(source, reduction="mean")
            expected = loss(y, t).detach()
            for mode in (torch.no_grad, torch.inference_mode):
                with mode():
                    got = loss(y, t.clone().requires_grad_())
                self.assertFalse(got.requires_grad)
                self.assert_near(got, expected, 1e-6)

    def test_params_build_nothing(self):
        y, t = self.pair(7, 9)
        loss = scree.torch.loss(POWER, params={"shift": 1})
        loss(y, t)
        loss.params["k"] = 5
        with mock.patch.object(_formula.Formula, "source", side_effect=AssertionError):
            self.assert_near(loss(y, t), (5 * (y - t + 1) ** 2 + y.sin()).sum() / 7, 1e-6)

    def test_a_param_as_an_exponent(self):
        y, t = self.pair(7, 900)
        loss = scree.torch.loss("param p = 2\nloss(y, t) = t*abs(y)^p")
        for p in (0, 1, 2, 2.5, 3, 4):
            loss.params["p"] = p
            got, expected = loss(y, t), (t * y.double().abs() ** p).sum() / 7
            self.assert_near(got, expected, 1e-6)
            self.assert_near(*(torch.autograd.grad(each, y)[0] for each in (got, expected)), 2e-6)

    def test_checkpoints_and_other_threads(self):
        y, t = self.pair(70, 900)
        loss = shared_loss("log_cosh", reduction="mean")
        results = [torch.utils.checkpoint.checkpoint(loss, y, t, use_reentrant=False)]
        threads = [threading.Thread(target=lambda: results.append(loss(y, t))) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        sum(results).backward()
        self.assert_near(y.grad, 4 * (y - t).detach().tanh() / 70, 1e-6)

    def test_tensors_with_no_memory(self):
        y, t = self.pair(4, 3)
        loss = shared_loss("log_cosh", reduction="mean")
        (lazy_zeros,) = torch.autograd.grad(y.sgn().sum(), y)
        self.assertEqual(loss(y, lazy_zeros), loss(y, torch.zeros_like(t)))
        self.assertEqual(loss(lazy_zeros[1:], t[1:]), loss(torch.zeros_like(t[1:]), t[1:]))
        t.untyped_storage().resize_(0)
        self.assertRaisesRegex(ValueError, "storage of t has been freed", loss, y, t)

    def test_refusals(self):
        y, t = self.pair(4, 3)
        element, row = (shared_loss(name, reduction="mean") for name in ("log_cosh", "focal"))
        table = shared_loss("const w = [1, 2]\nloss(y[k], t[k]) = sum(w[i]*y[i] for i in 0..k-1)")
        for loss, *pair, kind, message in [
            (element, y, t[:, :1], ValueError, r"shape \(4, 1\), and must have y's shape \(4, 3\)"),
            (element, y, t[:, 0].long(), ValueError, "only a loss by row takes labels"),
            (row, y, t[:, 0], ValueError, r"integer labels of shape \(4,\)"),
            (row, y[0, 0], t[0, 0], ValueError, "at least one axis"),
            (row, y[:, :0], t[:, :0], ValueError, "at least 1"),
            (table, y, t, ValueError, "at most 2, and y's last axis has 3"),
            (element, y, y, ValueError, r"t\.detach\(\)"),
            (element, y, t.to("meta"), ValueError, "one device"),
            (element, y.to("meta"), t.to("meta"), ValueError, "not on meta"),
            (element, t.long(), t, TypeError, "floating-point"),
            (element, y, t.cfloat(), TypeError, "complex64"),
            (element, y, t.to_sparse(), TypeError, "dense"),
            (element, y, 0.0, TypeError, "not float"),
        ]:
            with self.subTest(message):
                self.assertRaisesRegex(kind, message, loss, *pair)
        with self.assertRaisesRegex(RuntimeError, "no second derivative"):
            torch.autograd.grad(element(y, t), y, create_graph=True)
        for transform in (torch.func.grad, torch.func.vmap):
            self.assertRaisesRegex(RuntimeError, "under torch.func", transform(element), y, t)
        self.assertRaisesRegex(RuntimeError, "cannot be traced", make_fx(element), y, t)
        with torch.autograd.forward_ad.dual_level(), self.assertRaises(NotImplementedError):
            element(torch.autograd.forward_ad.make_dual(y.detach(), t), t)


class OnCpu(OnAnyDevice, unittest.TestCase):
    device = "cpu"

    def test_threads_do_not_change_the_result(self):
        self.addCleanup(torch.set_num_threads, torch.get_num_threads())
        y, t = self.pair(1000, 333)
        for source in ("log_cosh", "focal"):
            results = []
            for threads in (1, 3):
                torch.set_num_threads(threads)
                result = shared_loss(source, reduction="mean")(y, t)
                results.append((result, *torch.autograd.grad(result, y)))
            self.assertTrue(all(map(torch.equal, *results)))

    def test_inside_a_compiled_function(self):
        y, t = self.pair(7, 9)
        loss = shared_loss("log_cosh", reduction="mean")
        torch.compile(lambda y: 2 * loss(3 * y, t), backend="eager")(y).backward()
        self.assert_near(y.grad, 6 * (3 * y - t).detach().tanh() / 7, 1e-6)

    def test_the_cache(self):
        def total(**environment):
            with mock.patch.dict(os.environ, environment):
                return scree.torch.loss("mse")(torch.ones(1, 3), torch.zeros(1, 3)).item()

        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            self.assertEqual(total(SCREE_CACHE=first), 3)
            (entry,) = Path(first, "torch").iterdir()
            with mock.patch("subprocess.run", side_effect=AssertionError):
                self.assertEqual(total(SCREE_CACHE=first), 3)
            cut = Path(second, "torch", entry.name)
            cut.parent.mkdir()
            cut.write_bytes(entry.read_bytes()[:5000])
            self.assertEqual(total(SCREE_CACHE=second), 3)
            self.assertEqual(cut.stat().st_size, entry.stat().st_size)
            self.assertEqual(total(SCREE_CACHE=str(entry)), 3)  # not a folder
        self.assertRaisesRegex(scree.SystemFailure, "need a C compiler", total, PATH="", CC="")
        self.assertRaisesRegex(scree.SystemFailure, "could not compile", total, CC="false")


@unittest.skipUnless(torch.cuda.is_available(), "there is no CUDA device")
class OnCuda(OnAnyDevice, unittest.TestCase):
    device = "cuda"

    def test_a_graph_replays_on_new_data(self):
        for source, shape in [("log_cosh", (300, 500)), ("focal", (2, 100_000))]:
            y, t = self.pair(*shape)
            loss = scree.torch.loss(f"param idle = 1\nloss = {source}")  # built during the capture
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                result = 2 * loss(y, t)
                (slope,) = torch.autograd.grad(result, y)
            for _ in range(3):
                y.detach().normal_()
                graph.replay()
                exact = y.detach().double().requires_grad_()
                expected = 2 * REFERENCES[source](exact, t.double()).sum() / len(y)
                self.assert_near(result, expected, 2e-5)
                self.assert_near(slope, torch.autograd.grad(expected, exact)[0], 2e-5)

    def test_the_current_stream(self):
        with torch.cuda.stream(torch.cuda.Stream()):
            y, t = self.pair(1000, 1000)
            self.check("log_cosh", y, t)
            torch.cuda._sleep(10**8)  # so that a launch on another stream would be early
            self.check("log_cosh", y + 1, t)

    def test_results_repeat(self):
        for source, shape in [("log_cosh", (1 << 22,)), ("focal", (3, 1 << 20))]:
            y, t = self.pair(*shape)
            results = [shared_loss(source, reduction="mean")(y, t) for _ in range(20)]
            self.assertEqual(len({result.item() for result in results}), 1)

    def test_more_elements_than_an_int_counts(self):
        if torch.cuda.mem_get_info()[0] < 40e9:
            self.skipTest("the GPU has too little memory")
        rows = (1 << 21) + 3
        y, t = (torch.zeros(rows, 1024, device="cuda") for _ in range(2))
        y[-1], t[-1] = (part.detach() for part in self.pair(1024))
        for source in ("log_cosh", "focal"):
            result = shared_loss(source, reduction="sum")(y.requires_grad_(), t)
            last = y[-1].detach().double().requires_grad_()
            expected = REFERENCES[source](last, t[-1].double()).sum()
            self.assert_near(result, expected, 2e-5)
            slope = torch.autograd.grad(2 * result, y)[0][-1].clone()
            self.assert_near(slope, torch.autograd.grad(2 * expected, last)[0], 2e-5)


class WithoutTensors(unittest.TestCase):
    def test_a_pickle_outlives_its_file(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "lr=1.expr")
            path.write_text("const n = 1\nparam k = 2\nloss(y, t) = n*k*(y - t)^2", "utf-16")
            losses = [scree.torch.loss(each, define={"n": 5}) for each in (path, str(path))]
        for loss in losses:
            loss.params["k"], loss.reduction = 3, "sum"
            for other in (pickle.loads(pickle.dumps(loss)), copy.deepcopy(loss)):
                self.assertEqual(other(torch.ones(2), torch.zeros(2)).item(), 30)
                other.params["k"] = 4
            self.assertEqual(repr(loss), "Loss(reduction='sum', k=3.0)")

    def test_bad_sources_and_settings(self):
        make = scree.torch.loss
        self.assertRaisesRegex(scree.InputError, "log_cosh", make, "logcosh")
        self.assertRaisesRegex(scree.InputError, "not a loss", make, "x^2")
        self.assertRaisesRegex(scree.InputError, "absent.expr", make, "absent.expr")
        self.assertRaisesRegex(ValueError, "not 'avg'", make, "mse", reduction="avg")
        self.assertRaisesRegex(ValueError, "it has k, shift", make, POWER, params={"c": 1})
        learned = torch.ones((), requires_grad=True)
        self.assertRaisesRegex(TypeError, "no gradient", make, POWER, params={"k": learned})
        self.assertRaisesRegex(AttributeError, r"params\['k'\]", setattr, make(POWER), "k", 3)
        y = torch.ones(1)
        self.assertRaisesRegex(scree.InputError, "f32", make("loss(y, t) = 1e300*y"), y, y)
        self.assertRaisesRegex(scree.InputError, "f32", make(POWER, params={"k": 1e300}), y, y)

    def test_the_cuda_kernels_compile(self):
        try:
            _nvidia._nvrtc()
        except scree.SystemFailure:
            self.skipTest("there is no NVRTC")
        for source, y, t, team, flag in [
            ("loss(y, t) = y^t", torch.float16, torch.float64, 0, True),
            ("focal", torch.bfloat16, torch.int64, 4, True),
            (EXTREMES, torch.float32, torch.float32, 4096, False),
        ]:
            real = torch.float64 if t is torch.float64 else torch.float32
            formula = _formula.Formula(source, None)
            task = _formula.Task(formula, (0.0,), real, t is torch.int64, flag, 1.0, flag)
            image = _nvidia.compile_image(_cuda.write_source(task, y, t, team), 80)
            self.assertIn(b"forward", image)
