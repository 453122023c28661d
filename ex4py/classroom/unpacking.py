"""Copy one student's work into a scratch folder, within limits."""

import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ex4py.classroom.entries import File, is_code, is_zip, zipped
from ex4py.classroom.roster import Submission

MAX_BYTES = 200 * 10**6
MAX_FILES = 5000
MAX_DEPTH = 40
ZIPS_IN_ZIPS = 2


def unpack(submission: Submission, folder: Path) -> Path:
    """Fill `folder`, and return what to check. Zips are opened only if no code lies beside them."""
    written: list[File] = []
    _write(_files(submission), folder, written, submission.student)
    (name, entry), *others = submission.entries.items()
    if not others and not entry.is_folder and is_code(name) and written:
        return folder / name
    top = folder if others or not entry.is_folder else folder / name
    top.mkdir(parents=True, exist_ok=True)
    for _ in range(ZIPS_IN_ZIPS):
        if any(is_code(file.path.name) for file in written):
            break
        for archive in [p for p in sorted(top.rglob("*")) if is_zip(p.name) and p.is_file()]:
            own = archive.with_name(archive.stem.lstrip("._") or "zip")  # which is not hidden
            with archive.open("rb") as source, zipped(source, archive.name) as files:
                _write(files, own, written, archive.name)
            archive.unlink()
        top = _inside_lone_folders(top)
    if not any(is_code(file.path.name) for file in written):
        names = ", ".join(sorted(file.path.name for file in written)[:5]) or "nothing"
        raise ValueError(
            f"There is no code in what was handed in ({names}). "
            "Hand in .py, .ipynb or .m files, or a .zip of them."
        )
    return top if entry.is_folder and not others else _inside_lone_folders(top)


def _files(submission: Submission) -> Iterator[File]:
    for name, entry in submission.entries.items():
        for file in entry.files():
            yield file._replace(path=PurePosixPath(name, *file.path.parts[1:]))


def _write(files: Iterable[File], folder: Path, written: list[File], name: str) -> None:
    """The limits count what is `written` already, and are applied before anything more is."""
    start, size = len(written), sum(file.size for file in written)
    for file in files:
        written.append(file)
        if (size := size + file.size) > MAX_BYTES:
            raise ValueError(
                f"{name} is over {MAX_BYTES // 10**6} MB unpacked. Send only the code."
            )
        if len(written) > MAX_FILES:
            raise ValueError(f"{name} has over {MAX_FILES} files. Send only the code.")
        if len(file.path.parts) > MAX_DEPTH:
            raise ValueError(f"{name} has folders over {MAX_DEPTH} deep. Send only the code.")
    for file in written[start:]:
        target = folder / file.path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with file.open() as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise ValueError(f"{file.path} is damaged in its zip. Get it again.") from None
        except OSError as error:
            raise ValueError(f"Cannot copy {file.path}: {error.strerror}.") from None


def _inside_lone_folders(folder: Path) -> Path:
    """The checker looks only a few folders down, and zips come wrapped in several."""
    inside = list(folder.iterdir())
    return _inside_lone_folders(inside[0]) if len(inside) == 1 and inside[0].is_dir() else folder
