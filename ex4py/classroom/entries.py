"""What a folder or a zip holds, listed alike for both. Nothing here writes."""

import os
import stat
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ex4py.checker import SUFFIXES

MAX_INDEX = 16 * 10**6  # bytes in a zip's list of files, which is read whole: some 150,000 names
UTF8_FLAG, PASSWORD_FLAG = 0x800, 0x1


class File(NamedTuple):
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


class Entry(NamedTuple):
    """A folder or file at the top. The paths of its `files` begin with its name."""

    name: str
    is_folder: bool
    files: Callable[[], Iterable[File]]


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_code(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@contextmanager
def opened(path: Path) -> Iterator[list[Entry]]:
    """The entries of a folder or a zip. A zip of one folder stands for that folder."""
    if path.is_dir():
        yield [
            Entry(entry.name, entry.is_dir(), partial(_files_on_disk, entry))
            for entry in path.iterdir()
            if not is_clutter(entry.name)
        ]
        return
    with path.open("rb") as source, zipped(source, path.name) as files:
        entries = _by_top_name(files)
        while len(entries) == 1 and entries[0].is_folder and "_assignsub" not in entries[0].name:
            inner = entries[0].files()
            entries = _by_top_name(f._replace(path=PurePosixPath(*f.path.parts[1:])) for f in inner)
        yield entries


def _by_top_name(files: Iterable[File]) -> list[Entry]:
    groups: dict[tuple[str, bool], list[File]] = defaultdict(list)
    for file in files:
        groups[file.path.parts[0], len(file.path.parts) > 1].append(file)
    return [Entry(name, is_folder, own.copy) for (name, is_folder), own in groups.items()]


def _files_on_disk(entry: Path) -> Iterator[File]:
    """Leaves out virtual environments, linked folders, and links that lead out of the entry."""
    top, home = Path(os.path.realpath(entry)), entry.parent.resolve()
    if entry.is_symlink() and (top.is_relative_to(home) or home.is_relative_to(top)):
        raise ValueError(f"{entry.name} is a link to other work. Hand in the files themselves.")
    if top.is_file():
        yield _file_on_disk(top, entry.name)
    for place, folders, names in os.walk(top):
        if "pyvenv.cfg" in names and place != str(top):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not is_clutter(name)]
        for file in (Path(place, name) for name in names if not is_clutter(name)):
            if file.is_file() and file.resolve().is_relative_to(top):
                yield _file_on_disk(file, entry.name, *file.relative_to(top).parts)


def _file_on_disk(file: Path, *parts: str) -> File:
    return File(PurePosixPath(*parts), file.stat().st_size, lambda: file.open("rb"))


@contextmanager
def zipped(source: IO[bytes], name: str) -> Iterator[list[File]]:
    """A zip's files, without clutter, virtual environments, links, or paths that climb out."""
    if _index_size(source) > MAX_INDEX:
        raise ValueError(f"{name} holds too many files to list. Zip only the code.")
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise ValueError(f"{name} is cut short, or is not a zip. Get it again.") from None
    with archive:
        files = [
            File(path, member.file_size, partial(_open_member, archive, member))
            for member in archive.infolist()
            if (path := _safe_path(member))
        ]
        environments = {
            f.path.parent for f in files if f.path.name == "pyvenv.cfg" and len(f.path.parts) > 1
        }
        yield [f for f in files if not environments or environments.isdisjoint(f.path.parents)]


def _index_size(source: IO[bytes]) -> int:
    """As the record at a zip's end states it, or 0 if it does not."""
    source.seek(max(source.seek(0, os.SEEK_END) - 2**17, 0))
    _, found, record = source.read().rpartition(b"PK\5\6")
    return int.from_bytes(record[8:12], "little") % 0xFFFFFFFF if found else 0


def _safe_path(member: zipfile.ZipInfo) -> PurePosixPath | None:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    parts = [part.replace(":", "_") for part in name.split("/") if part not in ("", ".")]
    is_file = parts and not name.endswith("/") and not stat.S_ISLNK(member.external_attr >> 16)
    # ".." is clutter too, as it begins with a dot.
    return PurePosixPath(*parts) if is_file and not any(map(is_clutter, parts)) else None


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & PASSWORD_FLAG:
        raise ValueError(f"{member.filename} has a password. Zip it again without one.")
    # Only with these two does Python stop unpacking at the size that the zip states.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{member.filename} is packed in a rare way. Zip it again with Deflate.")
    return archive.open(member)
