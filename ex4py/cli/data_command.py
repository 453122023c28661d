"""`ex4py data`: the digits as the course's data file."""

from argparse import Namespace
from pathlib import Path

from ex4py import load_digits, save


def main(options: Namespace) -> None:
    path = options.folder / "ex4data1.mat"
    if path.exists() and not options.force:
        raise ValueError(f"{path} already exists. Choose another folder, or pass --force.")
    write_digits(path)
    print(f"Wrote {path}: X (5000 × 400) and y (5000 × 1).")


def write_digits(path: Path) -> None:
    make_folder(path.parent)
    X, y = load_digits()
    save(path, X=X, y=y.astype("uint8"))


def make_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
