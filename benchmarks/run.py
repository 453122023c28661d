"""Time ex4py beside its peers, and print Markdown tables. Name sections to run only those.

pip install ".[benchmark]"
python benchmarks/run.py [cost training others scaling files processes]
"""

import contextlib
import io
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import peers

import ex4py
from ex4py.core import parameters
from ex4py.course.display import display_array
from ex4py.octave import program

ROUNDS = 5
X, y = ex4py.load_digits()
rng = np.random.default_rng(0)
THETAS = parameters.random_thetas((400, 25, 10), ex4py.octave_rng(42))
PARAMS = ex4py.unroll(*THETAS)


def timed(call):
    """The median time of one call, over at least 0.3 s."""
    time.sleep(0.15)  # BLAS's threads spin for a while after the last contender's work
    times = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_octave(statement):
    """A contender that Octave times itself, after one call to warm up."""
    if not program.command():
        return None
    code = (
        "addpath(fileread('reference')); load('digits.mat'); t = [];"
        f"while numel(t) < 2 || sum(t(2:end)) < 0.3, tic; {statement}; t(end + 1) = toc; end;"
        "printf('\\n%g', median(t(2:end)));"
    )
    return OctaveCode(code)


class OctaveCode(str):
    def time(self):
        return float(program.run(self, FOLDER, 600).stdout.split()[-1])


def show(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.5 else f"{seconds * 1e3:.3g} ms"


def race(task, ours, **others):
    """Let the contenders take turns, and print each one's median with its ratio to ours."""
    contenders = {"ex4py": ours} | {name: call for name, call in others.items() if call}
    times = {name: [] for name in contenders}
    with contextlib.redirect_stdout(io.StringIO()):
        for _ in range(ROUNDS):
            for name, call in contenders.items():
                times[name].append(call.time() if isinstance(call, OctaveCode) else timed(call))
    mine, *theirs = map(statistics.median, times.values())
    names = [name.replace("_", " ") for name in contenders][1:]
    cells = [
        f"{name} {show(t)} (**{t / mine:.2f}**)" for name, t in zip(names, theirs, strict=True)
    ]
    print(f"| {task} | {show(mine)} | {', '.join(cells)} |", flush=True)


def problem(m, *sizes):
    params = rng.normal(size=parameters.count(sizes)) / 10
    return params, *sizes, rng.random((m, sizes[0])), rng.integers(1, sizes[-1] + 1, m), 1


def products(X, hidden):
    """The two large matrix products, laid out as BLAS runs them fastest."""
    W, delta = rng.random((hidden, X.shape[1])), rng.random((hidden, len(X)))
    return lambda: (W @ X.T, delta @ X)


def race_cost(task, arguments, **others):
    ours, port = ex4py.nnCostFunction, peers.cost
    np.testing.assert_allclose(ours(*arguments)[1], port(*arguments)[1], atol=1e-10)
    race(task, lambda: ours(*arguments), NumPy_port=lambda: port(*arguments), **others)


def cost():
    race_cost(
        "`nnCostFunction`, digits",
        (PARAMS, 400, 25, 10, X, y, 1),
        products=products(X, 25),
        JAX=find_spec("jax") and peers.jax_cost(PARAMS, X, y),
        Octave=in_octave("[J, g] = nnCostFunction(params, 400, 25, 10, X, y, 1)"),
    )
    columns = np.asfortranarray(X)
    race_cost(
        "… column-major X", (PARAMS, 400, 25, 10, columns, y, 1), products=products(columns, 25)
    )
    for m, *sizes in [(60_000, 784, 30, 10), (2000, 50, 300, 26), (500, 400, 25, 10), (5, 3, 5, 3)]:
        *start, examples, labels, lambda_ = problem(m, *sizes)
        race_cost(f"… {m:,} × {'-'.join(map(str, sizes))}", (*start, examples, labels, lambda_))
        if m > 1000:
            race_cost("… … column-major X", (*start, np.asfortranarray(examples), labels, lambda_))


def training():
    options = ex4py.optimset("MaxIter", 50, "Display", "off")
    race(
        "`train`",
        lambda: ex4py.train(X, y, rng=42, progress=False),
        NumPy_port_with_CG=lambda: peers.train(PARAMS, X, y),
        Octave=in_octave(
            "fmincg(@(p) nnCostFunction(p, 400, 25, 10, X, y, 1), params, optimset('MaxIter', 50))"
        ),
        our_fmincg=lambda: ex4py.fmincg(
            ex4py.nnCostFunction, PARAMS, options, 400, 25, 10, X, y, 1
        ),
    )
    reached = np.mean(ex4py.train(X, y, method="adam", rng=0).predict(X) == y)
    race(
        f"`train`, Adam, to {reached:.1%}",
        lambda: ex4py.train(X, y, method="adam", rng=0, progress=False),
        scikit_learn_to_97_percent=find_spec("sklearn") and peers.sklearn_to_97(X, y),
    )
    arguments = 400, 25, 10, X, y, 1
    count = peers.minimize(
        ex4py.nnCostFunction, PARAMS, arguments, "L-BFGS-B", True, options={"maxiter": 50}
    ).nfev
    race(
        "`train`, L-BFGS-B",
        lambda: ex4py.train(X, y, method="L-BFGS-B", rng=42, progress=False),
        its_evaluations=lambda: [ex4py.nnCostFunction(PARAMS, *arguments) for _ in range(count)],
    )


def others():
    race(
        "`predict`",
        lambda: ex4py.predict(*THETAS, X),
        NumPy_port=lambda: peers.predict(*THETAS, X),
        product=lambda: THETAS[0][:, 1:] @ X.T,
        Octave=in_octave("p = predict(Theta1, Theta2, X)"),
    )
    race(
        "`oneVsAll`",
        lambda: ex4py.oneVsAll(X, y, 10, 0.1),
        Octave=in_octave("oneVsAll(X, y, 10, 0.1)"),
    )
    race(
        "`checkNNGradients`",
        lambda: ex4py.checkNNGradients(3),
        Octave=in_octave("checkNNGradients(3)"),
    )
    race(
        "`displayData`'s array",
        lambda: display_array(X[:100]),
        Octave=in_octave("displayData(X(1:100, :))"),
    )


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scaling():
    for m, *sizes in [
        (6000, 400, 25, 10),
        (60_000, 400, 25, 10),
        (600_000, 400, 25, 10),
        (60_000, 784, 30, 10),
    ]:
        arguments = problem(m, *sizes)
        thetas, examples = ex4py.reroll(arguments[0], sizes), arguments[4]
        calls = (
            lambda a=arguments: ex4py.nnCostFunction(*a),
            lambda t=thetas, e=examples: ex4py.predict(*t, e),
        )
        seconds = statistics.median(timed(calls[0]) for _ in range(ROUNDS))
        shares = [peak_memory(call) / examples.nbytes for call in calls]
        print(
            f"| `nnCostFunction`, {m:,} × {sizes[0]} | {show(seconds)} | "
            f"{seconds / m * 1e6:.2f} µs an example; extra memory {shares[0]:.1%} of X, "
            f"and {shares[1]:.1%} for `predict` |"
        )


def files():
    if not program.command():
        return
    program.run(
        "load digits.mat; save text1.mat X y; X = repmat(X, 10, 1); save text10.mat X", FOLDER, 600
    )
    for copies in (1, 10):
        path = FOLDER / f"text{copies}.mat"
        memory = peak_memory(lambda path=path: ex4py.load(path)) / 1e6
        task = f"`load`, Octave's text, {copies} × the digits ({memory:.0f} MB at the peak)"
        race(
            task,
            lambda path=path: ex4py.load(path),
            Octave=copies == 1 and in_octave("load text1.mat"),
        )


def processes():
    def python(*arguments):
        command = [sys.executable, *arguments]
        return lambda: subprocess.run(command, cwd=FOLDER, capture_output=True, check=True)

    numpy = python("-c", "import numpy")
    race("`import ex4py`", python("-c", "import ex4py"), import_numpy=numpy)
    race("`ex4py --help`", python("-m", "ex4py", "--help"), import_numpy=numpy)
    race("`load_digits()`, whole process", python("-c", "import ex4py; ex4py.load_digits()"))
    race(
        "`load` of the digits, whole process",
        python("-c", "import ex4py; ex4py.load('digits.mat')"),
    )
    race("`ex4py run`", python("-m", "ex4py", "run"))
    race("`ex4py train digits`", python("-m", "ex4py", "train", "digits", "--out", "model.mat"))
    race(
        "`ex4py check`, Python", python("-m", "ex4py", "check", str(Path(peers.__file__).resolve()))
    )
    if program.command():
        race("`ex4py check`, Octave", python("-m", "ex4py", "check", str(program.REFERENCE)))


if __name__ == "__main__":
    sections = {f.__name__: f for f in (cost, training, others, scaling, files, processes)}
    if not sections.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        FOLDER = Path(name)
        ex4py.save(
            FOLDER / "digits.mat", X=X, y=y, params=PARAMS, Theta1=THETAS[0], Theta2=THETAS[1]
        )
        (FOLDER / "reference").write_text(str(program.REFERENCE))
        print("| Task | ex4py | Others (**their time ÷ ours**) |\n|---|---|---|")
        for section in sys.argv[1:] or sections:
            sections[section]()
