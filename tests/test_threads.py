"""Working in blocks and threads changes no result, and leaves no trace."""

import multiprocessing
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_faulty_lines import VECTORISED
from threadpoolctl import threadpool_info, threadpool_limits

from ex4py import nnCostFunction, predict, reroll

PARAMS = np.random.default_rng(0).normal(size=10285) / 10


def cost(X, y):
    return nnCostFunction(PARAMS, 400, 25, 10, X, y, 0)


def test_the_whole_is_the_mean_of_its_parts(digits):
    X, y = digits
    parts = [cost(X[k::50], y[k::50]) for k in range(50)]
    for k, whole in enumerate(cost(X, y)):
        assert_allclose(whole, np.mean([part[k] for part in parts], axis=0), atol=1e-14)


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_concurrent_calls_agree_and_restore_blas(digits, threads):
    with threadpool_limits(threads):
        cost(*digits)
        before = threadpool_info()
        with ThreadPoolExecutor(4) as pool:
            first, *others = pool.map(lambda _: cost(*digits)[1], range(12))
        assert threadpool_info() == before
    for other in others:
        assert_array_equal(other, first)
        assert not np.shares_memory(other, first)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child(digits):
    expected = cost(*digits)[0]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(cost, digits).get(60)[0] == expected


def test_overlapping_runs_leave_the_process_as_it_was():
    code = """if True:
        import os, numpy as np, scipy.optimize, ex4py
        from concurrent.futures import ThreadPoolExecutor
        from threadpoolctl import threadpool_info
        X, y = ex4py.load_digits()
        def state(): return threadpool_info(), np.geterr(), dict(os.environ)
        def run(k):
            ex4py.train(X, y, method=["sgd", "L-BFGS-B"][k % 2], max_iter=2 + 2 * k)
            return np.geterr()
        before = state()
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(run, range(4))) == [before[1]] * 4
        assert state() == before, state()
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_editing_x_in_place_is_seen(digits):
    X, y = digits[0].copy(), digits[1]
    before = cost(X, y)[0]
    X[4000] = 1
    assert before != cost(X, y)[0] == cost(X.copy(), y)[0]
    X[4000, 7] = np.nan
    with pytest.raises(ValueError, match=r"X\[4000, 7\]"):
        cost(X, y)


def test_extra_memory_is_under_a_tenth_of_x():
    X, y = np.ones((60_000, 400)), np.ones(60_000)
    cost(X, y)  # the first call reserves 30 MB for a moment, and never touches them
    tracemalloc.start()
    cost(X, y)
    predict(*reroll(PARAMS, [400, 25, 10]), X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10


def test_importing_loads_nothing_heavy():
    code = "import sys; from ex4py import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "matplotlib", "rich", "oct2py", "PIL", "h5py"} & set(loaded)


def test_the_check_command_leaves_numpy_to_its_child(tmp_path):
    code = "import sys, ex4py.cli; ex4py.cli.main(['check', sys.argv[1]]); print(*sys.modules)"
    (tmp_path / "ex4.py").write_text(VECTORISED)
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True)
    assert printed.startswith("Correct")
    assert "numpy" not in printed.split()


def test_a_thread_that_outlives_the_main_one():
    code = """if True:
        import threading, ex4py
        X, y = ex4py.load_digits()
        def cost(): print(ex4py.nnCostFunction([0.01] * 10285, 400, 25, 10, X, y, 0)[0])
        cost()
        threading.Thread(target=lambda: threading.main_thread().join() or cost()).start()
    """
    first, second = subprocess.check_output([sys.executable, "-c", code]).split()
    assert first == second
