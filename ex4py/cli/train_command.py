"""`ex4py train`: from a table or a MAT file to a model."""

import unicodedata
import warnings
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import numpy as np

from ex4py import Network, load, octave_rng, train
from ex4py.cli.examples import read_data
from ex4py.core import arguments
from ex4py.display.escaping import printable
from ex4py.files import dataset
from ex4py.files.model import VERSION_NAME
from ex4py.files.writing import require_folder
from ex4py.model import optimizers


def main(options: Namespace) -> None:
    _check_outputs(options)
    data = _read(options)
    if data.labels is None:
        raise ValueError(
            f"{options.data} has no {options.label or 'y'}. Name the labels with --label."
        )
    if data.summary:
        print(printable(data.summary), flush=True)
    names, y = _number_classes(data.labels, options.data)
    held = _hold_out(y, options.holdout, options.seed)
    X = data.X
    print(f"{len(X)} examples, {X.shape[1]} features, {len(names)} classes", flush=True)

    iterations = options.iterations
    if iterations is None and options.method.lower() in optimizers.MINIMIZERS:
        iterations = 200
    # A run that diverged must not replace a good model.
    warnings.filterwarnings("error", "Training diverged")
    used = ~held if held.any() else slice(None)  # a slice spares a copy of X
    model = train(
        X[used],
        y[~held],
        options.hidden,
        lambda_=options.lambda_,
        max_iter=iterations,
        method=options.method,
        learning_rate=options.learning_rate,
        rng=options.seed,
    )
    predicted = np.asarray(model.predict(X))
    cost = model.cost(X[used], y[used], model.lambda_ or 0)
    whole_numbers = all(name.removeprefix("-").isdecimal() and len(name) < 16 for name in names)
    as_numbers = whole_numbers and names == [str(int(name)) for name in names]
    model.classes = np.array(names, dtype=int if as_numbers else str)
    model.features, model.columns = data.features, data.roles
    model.save(options.out)

    print(f"Cost after {len(model.history)} iterations: {cost:.5f}")
    print(f"Training accuracy: {np.mean(predicted[~held] == y[~held]):.2%}")
    if held.any():
        print(
            f"Held-out accuracy: {np.mean(predicted[held] == y[held]):.2%} of {held.sum()} examples"
        )
    print(printable(f"Saved the {arguments.describe(model.sizes)} network in {options.out}"))
    if options.curve or options.confusion:
        shown = held if held.any() else ~held
        title = "Held-out examples" if held.any() else "Training examples"
        if names == [str(k) for k in range(1, 11)] and X.shape[1] in (400, 784):
            names[-1] = "0"  # the course's digits, in which 10 stands for zero
        _draw(options, model, y[shown] - 1, predicted[shown] - 1, names, title)


def _check_outputs(options: Namespace) -> None:
    """Refuse now, not after training, what cannot be written or would destroy something."""
    pictures = [path for path in (options.curve, options.confusion) if path]
    paths = [options.data, options.out, *pictures]
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("DATA, --out and the pictures must be different files. Rename one.")
    for path in paths[1:]:
        require_folder(path)
    for path in pictures:
        from ex4py.cli.plots import file_format

        file_format(path)
    if options.out.exists() and not options.force:
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            if isinstance(old := load(options.out), dict) and VERSION_NAME in old:
                return
        raise ValueError(f"{options.out} exists and is no ex4py model. Rename it, or pass --force.")


def _read(options: Namespace) -> dataset.Dataset:
    path, label = options.data, options.label
    content = read_data(path)
    if isinstance(content, np.ndarray):
        raise ValueError(f"{path} is a picture. Train on a table, a MAT file or `digits`.")
    if isinstance(content, dict):
        if options.ignore or options.keep:
            raise ValueError(f"{path} is no table, so it has no columns to --ignore or --keep.")
        return dataset.from_variables(content, path, label or "y", None)
    return dataset.for_training(content, label, options.ignore, options.keep)


def _number_classes(labels: list[str], path: Path) -> tuple[list[str], np.ndarray]:
    """The classes as they were written, sorted, and each example's place among them from 1."""
    spellings: dict[tuple[float, str], str] = {}
    for label in dict.fromkeys(labels):
        first = spellings.setdefault(dataset.label_key(label), label)
        if unicodedata.normalize("NFC", first) != unicodedata.normalize("NFC", label):
            raise ValueError(
                f"{path} has both {first!r} and {label!r} as classes. "
                "Spell them alike or, if they are two classes, rename one."
            )
    names = [spellings[key] for key in sorted(spellings)]
    if len(names) == 1:
        raise ValueError(
            f"Every label in {path} is {names[0]!r}. Choose the column of classes with --label; "
            "in MNIST's tables it is the first, --label 1."
        )
    if len(names) > max(20, len(labels) / 2):
        raise ValueError(
            f"{path} has {len(names)} different labels in {len(labels)} rows, so they look like "
            "measurements. Choose the column of classes with --label."
        )
    places = {label: 1 + names.index(spellings[dataset.label_key(label)]) for label in set(labels)}
    return names, np.array([places[label] for label in labels])


def _hold_out(y: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Mark that share of each class, but never all of it."""
    if not 0 <= share < 1:
        raise ValueError(f"--holdout is {share:g}. Give a share from 0 up to 1, such as 0.2.")
    held, rng = np.zeros(len(y), bool), octave_rng(seed)
    for label in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == label))
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    if share and not held.any():
        raise ValueError(f"--holdout {share:g} is less than one example of each class. Raise it.")
    return held


def _draw(
    options: Namespace,
    model: Network,
    true: np.ndarray,
    predicted: np.ndarray,
    names: list[str],
    title: str,
) -> None:
    from ex4py.cli import plots

    if options.curve:
        plots.write(plots.cost_curve(model.history, model.lambda_ or 0), options.curve)
    if options.confusion:
        plots.write(
            plots.confusion(true, predicted, names, f"{title} at λ = {model.lambda_:g}"),
            options.confusion,
        )
