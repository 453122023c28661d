"""Time ex4py beside its peers, and print Markdown tables. Name sections to run only those.

pip install ".[benchmark]"
python benchmarks/run.py [cost training others scaling files processes tables crosscheck grading]
"""

import compileall
import statistics
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import peers
from commands import crosscheck, grading, processes, tables
from racing import FOLDER, ROUNDS, in_octave, peak_memory, race, show, timed
from threadpoolctl import threadpool_info

import ex4py
from ex4py.core import parameters
from ex4py.course.display import display_array
from ex4py.octave import program

X, y = ex4py.load_digits()
rng = np.random.default_rng(0)
THETAS = parameters.random_thetas((400, 25, 10), ex4py.octave_rng(42))
PARAMS = ex4py.unroll(*THETAS)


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
    race(
        "`train`",
        lambda: ex4py.train(X, y, rng=42, progress=False),
        NumPy_port_with_CG=lambda: peers.train(PARAMS, X, y),
        Octave=in_octave(
            "fmincg(@(p) nnCostFunction(p, 400, 25, 10, X, y, 1), params, optimset('MaxIter', 50))"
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


if __name__ == "__main__":
    everything = cost, training, others, scaling, files, processes, tables, crosscheck, grading
    sections = {section.__name__: section for section in everything}
    if not sections.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    compileall.compile_dir(Path(ex4py.__file__).parent, quiet=1)  # as pip does when it installs
    ex4py.save(FOLDER / "digits.mat", X=X, y=y, params=PARAMS, Theta1=THETAS[0], Theta2=THETAS[1])
    (FOLDER / "reference").write_text(str(program.REFERENCE))
    for blas in threadpool_info():  # NumPy and SciPy may each bring their own
        print(f"BLAS: {blas['internal_api']} {blas['version']}, {blas.get('architecture')} kernel")
    print("\n| Task | ex4py | Others (**their time ÷ ours**) |\n|---|---|---|")
    for section in sys.argv[1:] or sections:
        sections[section]()
