"""Octave's `-binary` format, which we ask Octave to rewrite as text."""

import re
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from ex4py.files import values
from ex4py.files.octave_text import read_text
from ex4py.files.values import Refused, damaged
from ex4py.octave import program

SAVE_AGAIN = "In Octave, load it and save it again with `save -v7`"
TIME_LIMIT = 300
# The name that we put last. If Octave does not reach it, the file was cut inside a variable.
END = "ex4py_end"
CONVERT = "v = load('-binary', 'in'); save_precision(17); save('-text', 'out', '-struct', 'v');"


def read_binary(data: bytes) -> dict[str, Any]:
    if program.command() is None:
        raise Refused(
            f"it is in Octave's -binary format, and Octave is not installed. {SAVE_AGAIN}"
        )
    if not data.startswith(b"Octave-1-L"):
        raise Refused(f"it comes from a big-endian machine. {SAVE_AGAIN}")
    with values.parsing():
        _check_sizes(data)
        marker = _counted(END.encode()) + _counted(b"") + b"\0\xff" + _counted(b"bool") + b"\1"
        safe = _disarm(data) + marker
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(safe)
        try:
            done = program.run(CONVERT, Path(folder), TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise Refused(f"Octave did not read it in {TIME_LIMIT} s. {SAVE_AGAIN}") from None
        if done.returncode:
            raise damaged("Octave says: " + done.stdout.strip().partition("\n")[0])
        variables = read_text(Path(folder, "out").read_bytes())
    if variables.pop(END, None) is not True:
        raise damaged("a variable ends early")
    return variables


def _counted(text: bytes) -> bytes:
    return struct.pack("<i", len(text)) + text


def _check_sizes(data: bytes) -> None:
    """Octave allocates what a header claims. Sizes follow the type, after their negated count."""
    for match in re.finditer(rb"(?:matrix|cell|string)(.\xff\xff\xff)", data, re.DOTALL):
        dimensions = -struct.unpack("<i", match[1])[0]
        if values.count(struct.unpack_from(f"<{dimensions}i", data, match.end())) > len(data):
            raise damaged("it has no room for the values that it claims")
    for match in re.finditer(rb"diagonal matrix(.{8})", data, re.DOTALL):
        values.count(struct.unpack("<2i", match[1]))


def _disarm(data: bytes) -> bytes:
    """Octave *evaluates* an anonymous function's text as it loads it. Put in a harmless one."""
    if b"inline function" in data:  # evaluated too, and only very old versions write it
        raise Refused("it holds an inline function. In Octave, clear that and `save -v7` again")
    safe, end = bytearray(data), 0
    for match in re.finditer(rb"function handle(?=(.{4})@<anonymous>)", data, re.DOTALL):
        start = match.end(1) + struct.unpack("<I", match[1])[0] + 4
        length = struct.unpack_from("<I", data, start - 4)[0]
        if match.start() < end or not 4 <= length <= len(data) - start:
            raise damaged("a function handle ends early")
        end = start + length
        safe[start:end] = b"@()0".ljust(length)
    # Octave would also accept a type padded with zero bytes, which the search above would miss.
    if b"function handle\0" in data:
        raise damaged("a function handle has no name")
    return bytes(safe)
