"""Turn an error in a learner's code into a finding, with its likely cause."""

import re

from ex4py.checker.report import Finding
from ex4py.checker.solution import Crash

# What to look for in the error and, after a line break, in its line of code; the finding's id;
# and the likely cause.
CAUSES = [
    (r"\n(<<<<<<<|=======|>>>>>>>)", "parse-error",
     "The file holds Git's merge markers. Keep one version."),
    (r"Missing parentheses in call|NameError.*'(xrange|raw_input|reduce|unicode)'", "old-library",
     "This is Python 2, not a mistake in the exercise. Python 3 has print(...) and range."),
    (r"AttributeError.*'(as_matrix|ix|get_values)'", "old-library",
     "This is an old pandas, not a mistake in the exercise. Use .to_numpy() or .iloc."),
    (r"module '(numpy|scipy)[\w.]*' has no attribute|removed in the NumPy", "old-library",
     "If this once ran, the name has since left NumPy or SciPy. Use its replacement."),
    (r"only 0-dimensional arrays can be converted.*\n.*float\(", "old-library",
     "Only old NumPy took float() of a 1×1 array. If it has one entry, use .item()."),
    (r"(parse|syntax) error.*\n.*[\w)\s]\.[-+]", "old-library",
     "Newer Octave has no .+ or .- operator. Plain + and - do the same."),
    (r"SyntaxError|IndentationError|TabError|(parse|syntax) error", "parse-error",
     "The file does not parse. Look at that line and the one before it."),
    (r"EOFError|BdbQuit|waits for the keyboard", "crash",
     "The function waits for input. Take that line out."),
    (r"SystemExit|ends Octave", "crash", "The function ends the program. Return a value instead."),
    (r"ModuleNotFoundError|ImportError", "crash",
     "Install that package, or put the file beside this one."),
    (r"top-level code", "crash", "Pass that value as an argument."),
    (r"NameError|UnboundLocalError|undefined", "crash",
     "The name is misspelt, or used before it is set."),
    (r"bitwise_xor|operand.* for \^", "crash", "In Python, a power is written with ** and not ^."),
    (r"reshape", "crash",
     "Each Theta has (units out) × (1 + units in) entries. Check the slice's ends."),
    (r"matmul|not aligned|operator \*", "crash",
     "The inner sizes of a matrix product differ. Is a transpose or a bias column missing, "
     "or should it be element by element?"),
    (r"broadcast|nonconformant", "crash",
     "Two arrays that should have one shape do not. Does one still have its bias column, "
     "or need a transpose?"),
    (r"concatenat|same number of dimensions|dimensions mismatch", "crash",
     "The pieces being joined do not line up. Check the shape of the ones, and the axis."),
    (r"IndexError|out of bound|index \(", "crash",
     "An index is out of range. Python counts from 0, while Octave and the labels count from 1."),
]  # fmt: skip


def finding(crash: Crash) -> Finding:
    text = f"{crash.error}\n{crash.source}"
    unknown = "crash", "Run the function on a small example, and look at that line's values."
    id_, cause = next(((i, c) for p, i, c in CAUSES if re.match(f".*({p})", text)), unknown)
    evidence = "\n".join(filter(None, [crash.source, crash.shapes]))
    return Finding(id_, ": ".join(filter(None, [crash.where, crash.error])), evidence, cause)
