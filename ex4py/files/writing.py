"""Write files whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only once it is complete."""
    require_folder(path)
    target = path.resolve()
    draft = target.with_name(f".ex4py-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {path.parent}. Make it.")
    if path.exists() and not path.is_file():
        raise ValueError(f"Cannot write {path}: it is a folder or a device. Name a file.")
