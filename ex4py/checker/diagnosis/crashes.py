"""Turn an error in a learner's code into a finding, with its likely cause."""

import re

from ex4py.checker.loading.program import Crash
from ex4py.checker.report import Finding

# What to look for in the error and, after a line break, in its line of code; and the likely cause.
CAUSES = {
    r"\n(<<<<<<<|=======|>>>>>>>)": "The file holds Git's merge markers. Keep one version.",
    r"(?i:syntax|parse).*\n.*[−‐–‘’“”∗]|parse.*\n.*[(,] *[A-Za-z]+ [a-z]+ *[,)]":
        "Text that is pasted from the PDF loses its underscores, and has other minus signs and "
        "quotes. Type the line again.",
    r"UTF-16": "",
    r"SyntaxError|IndentationError|TabError|parse error":
        "The file does not parse. Look at that line and the one before it.",
    r"TimeoutError": "The test is small, so look for an endless loop, or raise the timeout.",
    r"EOFError|BdbQuit|waits for the keyboard": "The function waits for input. Take that line out.",
    r"SystemExit|ends Octave": "The function ends the program. Return a value instead.",
    r"ModuleNotFoundError|ImportError": "Install that package, or put the file beside this one.",
    r"top-level code": "Pass that value as an argument.",
    r"NameError|UnboundLocalError|undefined": "The name is misspelt, or used before it is set.",
    r"bitwise_xor|operand.* for \^": "In Python, a power is written with ** and not ^.",
    r"inhomogeneous": "Arrays of different shapes are in one tuple or list, where a single array "
        "belongs. Is an operator, such as the matrix product, missing?",
    r"reshape|out of bound.*\n.*reshape": "The weights hold each layer's Theta once, with (units "
        "out) × (1 + units in) entries. Check the slice's ends, and the number of layers.",
    r"matmul|not aligned|operator \*":
        "The inner sizes of a matrix product differ. Is a transpose or a bias column missing, "
        "or should it be element by element?",
    r"broadcast|nonconformant": "Two arrays that should have one shape do not. Does one still have "
        "its bias column, or need a transpose?",
    r"concatenat|same number of dimensions|dimensions mismatch":
        "The pieces being joined do not line up. "
        "Check the shape of the ones, and which way they join.",
    r"IndexError": "An index is out of range. Python counts from 0, while the labels count from 1.",
    r"out of bound|index \(": "An index is out of range. Octave counts from 1 to the size.",
}  # fmt: skip
UNKNOWN = "Run the function on a small example, and look at that line's values."
IDS = {
    r"SyntaxError|IndentationError|TabError|parse error": "parse-error",
    "TimeoutError": "timeout",
}


def finding(crash: Crash) -> Finding:
    text = f"{crash.error}\n{crash.place.source if crash.place else ''}"
    cause = next(
        (cause for sign, cause in CAUSES.items() if re.match(f".*({sign})", text)), UNKNOWN
    )
    id_ = next((id_ for sign, id_ in IDS.items() if re.match(sign, text)), "crash")
    what = ": ".join(map(str, filter(None, [crash.place, crash.error])))
    return Finding(id_, what, crash.shapes, cause, crash.place)
