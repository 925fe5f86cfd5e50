"""Tiny jobs that between them take every path of the program. Each new formula or network is a
kernel to build, so they are those of the manual and of other tests wherever one serves."""

import functools
import gzip
import io
import re
import struct
from dataclasses import dataclass, field

import numpy as np

from tests.support.models import CLASSIFIER
from tests.support.program import EXAMPLES
from tests.test_cli_hessian_free import SIGMOIDS

LIBRARY_INPUTS = [
    "himmelblau.expr",
    "projectile.expr",
    "cooling.expr",
    "net.expr",
    "x.npy",
    "y.npy",
]
SEPARATE_MEMORY = {"FAULTS_SEPARATE_MEMORY": "1"}
OWN_CACHE = {"SCREE_CACHE": "cache"}
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}


@dataclass(frozen=True)
class Job:
    name: str
    command: str
    code: int = 0
    after: str = ""  # a command that makes some of its inputs
    environment: dict = field(default_factory=dict)
    stdin: bytes = b""

    def files(self):
        """Its inputs; and its outputs, which exist beforehand so that harm to them shows."""
        names = re.split("[ =]", f"{self.command} {self.after}")
        names = LIBRARY_INPUTS if names[0] == "library" else names
        outputs = re.findall(r"(?:-o|--plot) ([\w.]+)(?= |$)", self.command)
        found = {name: contents for name, contents in inputs().items() if name in names}
        return found | dict.fromkeys(outputs, b"old")


SOURCES = {
    "net.expr": CLASSIFIER,
    "sigmoids.expr": SIGMOIDS,
    "conv.expr": """input 1, 6, 6
        layer c = conv(2, 3, relu, padding = 1); layer p = maxpool(2); layer q = avgpool(3)
        layer fc = dense(3); layer s = softmax(); loss = mse""",
    "lstm.expr": "input steps, 6; layer r = lstm(4, both); layer fc = dense(16); loss = mse",
    "language.expr": """const n = 3; param k = 2
        const w[n] = [1, 2.5, 4]
        var p[n, 2] in [-2, 2]; var θ = 0.5; var unused
        g(a, b) = if(a > b and a < 3, a^k, hypot(a, b))
        h = max(abs(p[i, 0]) for i in 0..n-1) + prod(1 + p[i, 1]^2 for i in 0..n-1)
        minimize sum(w[i]*g(p[i, j], θ) for i in 0..n-1 for j in 0..1) + h + diff(sin(θ)^2, θ)""",
    "rarities.expr": """var x[4], y
        minimize sum(x[mod(i*i, 4)]*sum(cos(i*j) for j in 0..i) for i in 0..300) + max(y)*1e−3""",
    "gamma.expr": "var a, b; minimize lgamma(a)*sum(max(a*i, b) for i in 1..30)",
    "cycle.expr": "a = b + 1; b = a*x; minimize a",
    "guess.expr": "var x[2] in [0, 1] = 3; minimize x[0]",
    "long.expr": """const n = 400; var x[n]
        minimize sum(exp(x[i])*cos(x[j])/(1 + i + j) for i in 0..n-1 for j in 0..i)""",
    "misspelt.expr": "var speed; minimize (sped - 1)^2",
    "unclosed.expr": "minimize (x + 1 ^ 2",
    "outside.expr": "var x[3]; minimize sum(x[i + 1] for i in 0..2)",
    "undefined.expr": "var x, y in [-5, 5]; f(a) = sqrt(-1 - a^2); minimize f(x) + y",
    "squared.expr": """data t = "Time (min)", temperature = "Temperature (C)"
        var start, room, rate; fit temperature = room + start*exp(-t*rate^2)""",
    "bounded.expr": """data t = "Time (min)", temperature = "Temperature (C)"
        var start, room, tau
        fit temperature = room + (start - room)*exp(-t/tau)
        subject to start + room = 110""",
}


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@functools.cache
def inputs():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=75)
    times = np.linspace(0, 60, 12)
    loads = np.linspace(-1, 1, 4200)
    many_times = np.linspace(0, 60, 100_000)

    def cooling(t, *shape):
        return 20 + 70 * np.exp(-t / 20) + random.normal(size=(*shape, len(t))) / 4

    arrays = {
        "x": np.float32(random.normal(size=(75, 6)) + 2 * np.eye(3, 6)[labels]),
        "y": labels,
        "many": np.zeros((700_000, 6), np.uint8),  # its outputs pass through pinned memory
        "unit": np.asfortranarray(random.uniform(size=(75, 6)), np.float32),
        "points": np.asfortranarray(random.uniform(-4, 4, (20, 2))),
        "t": times,
        "batch": np.vstack([cooling(times, 300), random.normal(size=(2, 12))]),
        "load": loads,
        "stretch": 2 * loads + random.normal(size=len(loads)) / 20,
        "long_t": many_times,
        "long": cooling(many_times),
        "events": random.normal(size=(3, 5, 6)),
        "targets": random.normal(size=(3, 5, 16)),
        "lent": np.float32(random.dirichlet(np.ones(16), 6)),
        "moves": np.log(random.dirichlet(np.ones(3), 6)),
        "posteriors": random.dirichlet(np.ones(17), 6),
    }
    images = struct.pack(">4I", 0x803, 75, 6, 6) + random.bytes(75 * 6 * 6)
    table = "Cups\n\ncup;time (min);Temperature (C)\n" + "".join(
        f'"{cup}";{t:.1f};{y:.2f}\n'.replace(".", ",")
        for t in times
        for cup, y in zip(("mug", "thé"), cooling(np.array([t, t])), strict=True)
    )
    return {
        **{path.name: path.read_bytes() for path in EXAMPLES.glob("*.*")},
        **{name: text.encode() for name, text in SOURCES.items()},
        **{f"{name}.npy": npy(array) for name, array in arrays.items()},
        "smoothing.expr": (EXAMPLES / "networks" / "label_smoothing.expr").read_bytes(),
        "images.gz": gzip.compress(images, mtime=0),
        "aligned.txt": b"t    y    z\n1.5  2.250  3\n2.5         4\n",
        "points.csv": b"y,x\n1,2\n3,4\n",
        "wide.csv": (table + "thé;70;NA\n").encode("utf-16"),
        "ragged.csv": b"Time (min),Temperature (C)\n1,2\n3,4\n5,six\n7,8\n",
    }


DATA = "--x x.npy --y y.npy"
TRAIN = f"train net.expr {DATA} --batch 16 -D hidden=12 --param slope=0.25 -o model"
TRAINED = f"{TRAIN} --epochs 1"
RESUME = f"{TRAIN} --epochs 3 --resume"
HESSIAN_FREE = "train sigmoids.expr --x unit.npy --y y.npy -o model --optimizer hessian-free"
LSTM = "train lstm.expr --x events.npy --y targets.npy -o model --epochs 1"
SEARCH = "minimize himmelblau.expr --starts 64"
COLUMNS = "--data load=load.npy --data stretch=stretch.npy"
BATCH = "fit cooling.expr --data t=t.npy --data temperature=batch.npy -o fits.npy"

# Where two jobs share a stack it fails in the earlier, so the quick ones come first.
JOBS = [
    Job("help", "minimize --help"),
    Job("bad_flag", "minimize himmelblau.expr --strats 3", code=2),
    Job("misspelt", "diff misspelt.expr", code=2),
    Job("unclosed", "diff unclosed.expr", code=2),
    Job("outside", "diff outside.expr", code=2),
    Job("cycle", "diff cycle.expr", code=2),
    Job("bad_guess", "diff guess.expr", code=2),
    Job("bad_point", "eval himmelblau.expr --at x=1,z=2", code=2),
    Job("bad_loss", f"{TRAIN} --loss absent", code=2),
    Job("bad_weights", "predict sigmoids.expr --weights model --x x.npy -o o.npy", 2, TRAINED),
    Job("bad_column", "fit cooling.expr lifetimes.csv", code=2),
    Job("devices", "devices --json"),
    Job("absent_device", "eval himmelblau.expr --at 1,2 --device absent", code=3),
    Job("inspect_idx", "inspect images.gz"),
    Job("inspect_table", "inspect posteriors.csv --json"),
    Job("inspect_aligned", "inspect aligned.txt", code=2),
    Job("inspect_model", "inspect model", after=TRAINED),
    Job("diff_input", "diff - --json", stdin=b"x^2*exp(y)"),
    Job("diff", "diff language.expr -D n=3 --param k=3 -o out.expr"),
    Job("diff_hessian", "diff rosenbrock.expr --hessian"),
    Job("diff_gamma", "diff gamma.expr --hessian"),
    Job("compile_rarities", "compile rarities.expr"),
    Job("compile", "compile language.expr -o out.cl"),
    Job("compile_loops", "compile long.expr --target c --hessian"),
    Job("compile_loss", "compile pseudo_huber.expr --json"),
    Job("compile_row_loss", "compile smoothing.expr --target cuda"),
    Job("write_tensors", "library write_tensors"),
    Job("set_variables", "library set_variables"),
    Job("set_weights", "library set_weights"),
    Job("evaluate_on_host", "library evaluate_on_host"),
    Job("ragged_table", "fit cooling.expr ragged.csv", code=2),
    Job("eval", "eval himmelblau.expr --at x=1,y=2 --hessian"),
    Job("eval_npy", "eval himmelblau.expr --points points.npy -o out.npy --json"),
    Job("eval_csv", "eval himmelblau.expr --points points.csv -o out.csv"),
    Job("eval_params", "eval projectile.expr --at 40 --param speed=9"),
    Job("evaluate_on_device", "library evaluate_on_device"),
    Job("cold_cache", "eval himmelblau.expr --at 1,2", environment=OWN_CACHE),
    Job("decode", "decode posteriors.csv"),
    Job(
        "decode_junk", "decode posteriors.npy posteriors.npy --drop-junk --transitions auto --json"
    ),
    Job("decode_lent", "decode lent.npy --transitions moves.npy"),
    Job("minimize", f"{SEARCH} --json"),
    Job("bfgs", "minimize himmelblau.expr --method bfgs --init points.npy -o ends.csv"),
    Job("momentum", f"{SEARCH} --method momentum --steps 200 --lr 0.01 -o ends.npy"),
    Job("nesterov", f"{SEARCH} --method nesterov --steps 200 --lr 0.01"),
    Job("adam", f"{SEARCH} --method adam --json"),
    Job("constrained", "minimize can.expr --starts 32"),
    Job("undefined", "minimize undefined.expr --starts 32", code=1),
    Job("solve", "solve intersections.expr --starts 32 --method lm --json"),
    Job("continuum", "solve cubic.expr --starts 32 --top 3"),
    Job("likelihood", "minimize lifetimes.expr --data lifetimes.csv --starts 32"),
    Job("sampled", f"minimize robust_line.expr {COLUMNS} --starts 2"),
    Job("plot_curve", "minimize projectile.expr --starts 32 --plot plot.svg"),
    Job("plot_history", "minimize rosenbrock.expr --starts 32 --plot plot.svg"),
    Job("plot_map", f"{SEARCH} --plot plot.svg"),
    Job("plot_roots", "solve intersections.expr --starts 32 --plot plot.svg"),
    Job("fit", "fit cooling.expr cooling.csv --starts 32 --plot plot.svg --json"),
    Job("fit_symmetric", "fit squared.expr cooling.csv --starts 32"),
    Job("fit_constrained", "fit bounded.expr cooling.csv --starts 32"),
    Job("fit_groups", "library fit_groups"),
    Job("fit_by", "fit cooling.expr wide.csv --by cup -o fits.csv --plot plot.svg"),
    Job("fit_batch", f"{BATCH} --json"),
    Job("fit_staged", BATCH, environment=SEPARATE_MEMORY),
    Job("fit_long", "fit cooling.expr --data t=long_t.npy --data temperature=long.npy --starts 8"),
    Job("predict", "predict model --x x.npy -o out.npy", after=TRAINED),
    Job(
        "predict_many", "predict net.expr --weights model --x x.npy unit.npy -o out/", after=TRAINED
    ),
    Job("predict_staged", "predict model --x many.npy -o out.npy", 0, TRAINED, SEPARATE_MEMORY),
    Job("train", f"{TRAIN} --epochs 2 --val-x x.npy --val-y y.npy --plot plot.svg --json"),
    Job("loss_file", f"{TRAIN} --loss smoothing.expr --init x.npy", code=2),
    Job("resume", RESUME, after=TRAINED),
    Job("train_and_predict", "library train_and_predict"),
    Job("curvature", "library multiply_by_curvature"),
    Job("hessian_free", f"{HESSIAN_FREE} --epochs 1 --pretrain rbm --rbm-batch 29"),
    Job("conv", "train conv.expr --x images.gz --y y.npy -o model --epochs 1"),
    Job("lstm", LSTM),
    Job("predict_sequences", "predict model --x events.npy -o out.npy", after=LSTM),
    Job("decode_outputs", "decode --model model events.npy --log", after=LSTM),
    Job("search_on_two", f"{SEARCH} --device all", environment=TWO_DEVICES),
    Job("batch_on_two", f"{BATCH} --device all", environment=TWO_DEVICES),
]

# These add few places for the time that they take, or for the kernels that they build.
COSTLY = {
    *("nesterov", "adam", "sampled", "plot_map", "fit_symmetric", "fit_constrained", "fit_long"),
    *("predict_staged", "curvature", "conv", "lstm", "predict_sequences", "decode_outputs"),
}
