"""The Python and the Octave functions behind one interface, so that a test can take either."""

import numpy as np

import ex4py


def rosenbrock(x):
    a, gap = x[:-1], x[1:] - x[:-1] ** 2
    gradient = np.r_[-400 * a * gap - 2 * (1 - a), 0] + np.r_[0, 200 * gap]
    return np.sum(100 * gap**2 + (1 - a) ** 2), gradient


OBJECTIVES = {
    "rosenbrock": rosenbrock,
    "ripple": lambda x: (np.sum(x**2 / 10 + np.sin(5 * x)), x / 5 + 5 * np.cos(5 * x)),
    "shelf": lambda x: (
        np.sum(np.tanh(40 * x) / 1000 + x**2 / 1e4),
        (1 - np.tanh(40 * x) ** 2) / 25 + x / 5000,
    ),
    "wall": lambda x: (np.inf if abs(x).max() > 2 else np.sum(np.exp(x) - 5 * x), np.exp(x) - 5),
    "skewed": lambda x: (x @ x, 2 * x + 1),
    "uphill": lambda x: (x @ x, -2 * x),
    "overstated": lambda x: (x @ x / 400, 2 * x),
}


class Python:
    def __getattr__(self, name):
        return getattr(ex4py, name)

    def tiles(self, *arguments):
        return ex4py.displayData(*arguments)[1]

    def weights(self, seed, calls):
        rng = ex4py.octave_rng(seed)
        return [ex4py.randInitializeWeights(*call, rng=rng) for call in calls]

    def run(self, name, x0, max_iter):
        calls = []
        options = {"MaxIter": max_iter, "Display": "off"}
        result = ex4py.fmincg(lambda x: calls.append(x) or OBJECTIVES[name](x), x0, options)
        return *result, len(calls)

    def training(self, seed, X, y):
        start = ex4py.unroll(*self.weights(seed, [(400, 25), (25, 10)]))
        options = ex4py.optimset("MaxIter", 50, "Display", "off")
        return ex4py.fmincg(ex4py.nnCostFunction, start, options, 400, 25, 10, X, y, 1)[:2]


class Octave:
    """Sends doubles, with vectors as columns, and returns vectors as 1-D."""

    def __init__(self, session):
        self.session = session

    def call(self, name, *arguments, nout=1):
        sent = [a if isinstance(a, str) else np.asarray(a, dtype=float) for a in arguments]
        sent = [a.reshape(-1, 1) if np.ndim(a) < 2 and not isinstance(a, str) else a for a in sent]
        return self.session.feval(name, *sent, nout=nout, verbose=False)

    def __getattr__(self, name):
        return lambda *arguments: self.call(name, *arguments)

    def nnCostFunction(self, *arguments, name="nnCostFunction"):
        J, grad = self.call(name, *arguments, nout=2)
        return J, np.ravel(grad)

    def lrCostFunction(self, *arguments):
        return self.nnCostFunction(*arguments, name="lrCostFunction")

    def predict(self, *arguments):
        return np.ravel(self.call("labels_from", *arguments))

    def tiles(self, *arguments):
        return self.call("tiles_from", *arguments)

    def weights(self, seed, calls):
        self.call("rand", "state", seed, nout=0)
        return [self.randInitializeWeights(*call) for call in calls]

    def run(self, *arguments):
        x, fX, i, evaluations = self.call("recorded_run", *arguments, nout=4)
        return np.ravel(x), np.ravel(fX), i, evaluations

    def training(self, *arguments):
        return tuple(map(np.ravel, self.call("seeded_training", *arguments, nout=2)))
