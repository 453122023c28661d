"""The learners' solutions in solutions/*.toml, and the means to write them out."""

import json
import tomllib
from pathlib import Path

BUNDLES = [
    tomllib.loads(p.read_text("utf-8"))
    for p in sorted(Path(__file__).parent.glob("solutions/*.toml"))
]
SOLUTIONS = [solution for bundle in BUNDLES for solution in bundle.get("solution", [])]
BASES = [base for bundle in BUNDLES for base in bundle.get("base", [])]


def is_octave(entry):
    return any(name.endswith(".m") for name in entry.get("files", [entry.get("file")]))


def write(folder, files):
    """A list of cells becomes a notebook."""
    for name, text in files.items():
        if isinstance(text, list):
            cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in text]
            text = json.dumps({"cells": cells, "nbformat": 4})
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "latin-1" if name.endswith(".m") else "utf-8", "replace")
    return folder


def with_slips(base, *slips):
    """The base's source with these mistakes made, or None if their edits collide."""
    source = base["source"]
    for old, new in (edit for slip in slips for edit in slip["edits"]):
        if source.count(old) != 1:
            return None
        source = source.replace(old, new)
    return source
