"""What ran for its author and does not run here: Python 2, dropped library calls, MATLAB's forms.

Each entry rewrites a copy of the source. For Python, that happens only where its error is raised.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

NUMPY = "__import__('numpy')"  # which the learner may not have named np
PYTHON_2 = re.compile(r"^\s*print +[^\s(=]|\bxrange\b|\braw_input\b", re.MULTILINE)


class Rewrite(NamedTuple):
    error: str
    old: str  # matched against the expression that failed, and then against its line
    new: str
    advice: str
    only_if: str = ""  # something that has to be in the same file


def _renamed(error: str, before: str, names: dict[str, str], advice: str) -> Iterator[Rewrite]:
    for old, new in names.items():
        yield Rewrite(
            rf"{error}.*\b{old}\b", before + old, new, advice.format(old, new.replace(r"\1", ""))
        )


NUMPY_NAMES = {
    **{name: name for name in ("float", "int", "bool", "object", "str", "complex")},
    "mat": "np.asmatrix", "Inf": "np.inf", "infty": "np.inf", "NaN": "np.nan",
    "float_": "np.float64", "product": "np.prod", "row_stack": "np.vstack", "round_": "np.round",
    "alltrue": "np.all",
    "asscalar": "(lambda a: a.item())", "asfarray": "(lambda a: np.asarray(a, float))",
    "math": "__import__('math')",
}  # fmt: skip
ONE_ENTRY = "NumPy no longer takes an array of one entry for a number. Use .item()."
TWO = "This is Python 2. Python 3 has"

PYTHON = [
    # `0 and` takes whatever `print` took, and is as long.
    Rewrite("SyntaxError", r"(.*?)\bprint(?: *>>|(?= +[^\s(=]|['\"]))(.*)", r"\g<1>0 and \2",
            f"{TWO} print(...)."),
    Rewrite("SyntaxError", r"(except .*), *(\w+) *:", r"\1 as \2:",
            f"{TWO} `except Error as name`."),
    Rewrite("SyntaxError", r"(raise \w+) *,(.*)", r"\1(\2)", f"{TWO} `raise Error(message)`."),
    Rewrite("SyntaxError", r"(.*)<>(.*)", r"\1!=\2", f"{TWO} != for <>."),
    *_renamed("NameError", "", {
        "xrange": "range", "long": "int", "unicode": "str", "raw_input": "input",
        "reduce": "__import__('functools').reduce",
    }, TWO + " {1} for {0}."),
    Rewrite("TypeError.*integer|IndexError.*integers", r"(.*[^/])/([^/].*)", r"\1//\2",
            f"{TWO} // to divide whole numbers.", PYTHON_2.pattern),
    *_renamed("(Attribute|Name)Error", r"(?:\w+\.)?", NUMPY_NAMES,
              "NumPy has dropped {0}. Use {1}."),
    Rewrite("AttributeError.*scipy", r"\w+\.(\w+)", r"np.\1",
            "SciPy no longer has NumPy's names. Use NumPy's."),
    Rewrite("NameError", r"(\w+)", r"np.\1", "SciPy no longer has NumPy's names. Use NumPy's.",
            "from scipy import"),
    *_renamed("AttributeError", r"(.*)\.", {
        "as_matrix": r"\1.to_numpy", "get_values": r"\1.to_numpy", "ix": r"\1.iloc",
    }, "pandas has dropped .{0}. Use {1}."),
    Rewrite("TypeError.*(0-dimensional|length-1|size-1)", r"print\b.*", "None", ONE_ENTRY),
    Rewrite("TypeError.*(0-dimensional|length-1|size-1)", r"([\w.]+)\((.*)\)",
            r"\1(np.asarray(\2).item())", ONE_ENTRY),
    Rewrite("setting an array element with a sequence|TypeError.*0-dimensional",
            r"([\w.]+\[.*?\] *[-+]?=)(?!=)([^#]*).*",
            r"\1 np.asarray(\2).item()", ONE_ENTRY),
    Rewrite("inhomogeneous", r"((?:\w+\.)?(?:as)?array)\((.*)\)", r"\1(\2, dtype=object)",
            "Since 1.24, NumPy needs dtype=object for arrays of different shapes. Or keep a list."),
    Rewrite("TypeError: order must be str", r"(.*[(,]\s*(?:order *= *)?)(?:1|True)\s*\)", r"\1'F')",
            "NumPy no longer takes 1 for the order. Write 'F'."),
    # Not old, but made for the course's 5,000 examples. Without advice, it is not reported.
    Rewrite("IndexError", r"print\b.*", "None", ""),
    Rewrite("axis 1 is out of bounds for array of dimension 1",
            r"(.*(?:append|concatenate)\(.*),\s*(?:axis *= *)?1\s*\)", r"\1)",
            "NumPy no longer ignores the axis when it joins vectors. Leave it out."),
    Rewrite("broadcast", r"([\w.]+)\.index\((.*)\)", r"[*map(id, \1)].index(id(\2))",
            "NumPy no longer compares arrays of different shapes. Use enumerate."),
    Rewrite("TypeError.*'sparse'", r"(.*)\bsparse( *=.*)", r"\1sparse_output\2",
            "scikit-learn has renamed sparse to sparse_output."),
    Rewrite("TypeError.*'(categorical_features|n_values)'",
            r"(.*)\b(?:categorical_features|n_values) *=[^,)]*,?(.*)",
            r"\1\2", "scikit-learn has dropped that argument. Leave it out."),
    Rewrite("'x0' must only have one dimension", r"([\w.]+)\((.*)\)",
            r"(lambda fun, x0, *a, **k: \1(fun, np.ravel(x0), *a, **k))(\2)",
            "SciPy now needs a 1-D starting point. Pass x0.ravel()."),
]  # fmt: skip


@lru_cache(maxsize=256)  # a search meets the same few errors many times
def modernise(error: str, pieces: list[str], file: str) -> tuple[str, str, str] | None:
    """For the first entry that fits: the piece of code that it fits, its new text, and advice."""
    for piece in pieces:
        for rewrite in PYTHON:
            if (
                re.search(rewrite.error, error)
                and (match := re.fullmatch(rewrite.old, piece, re.DOTALL))
                and re.search(rewrite.only_if, file, re.MULTILINE)
            ):
                return piece, match.expand(rewrite.new.replace("np.", NUMPY + ".")), rewrite.advice
    return None


# MATLAB's forms are simply right. These are rewritten in every file that has them,
REDUCTIONS = r"(?<![\w.])(sum|mean|max|min|any|all) *\("
OCTAVE = [
    Rewrite(
        "", REDUCTIONS, r"ex4py_reduce(@\1,", "", r"""(?i), *(['"]all['"]|\[ *1[, ]+2 *\]) *\)"""
    ),
    Rewrite("", r"(?<=[\w)\]' ])(?<!\.)\.([-+])", r"\1", "", ""),  # Octave 9 dropped .+ and .-
]
# and these functions are supplied to those who have none of their own.
MATLAB_FUNCTIONS = {
    "ex4py_reduce(f, x, varargin)": """
        if nargin > 2 && (strcmpi(varargin{end}, 'all') || isequal(varargin{end}, [1 2]))
          x = x(:); varargin{end} = 1;
        end
        [varargout{1:max(nargout, 1)}] = f(x, varargin{:});""",
    "ind2vec(y, K = max(y))": "varargout = {sparse(y, 1:numel(y), 1, K, numel(y))};",
    "dummyvar(y)": "varargout = {double(y(:) == 1:max(y))};",
    "sumsqr(x)": "varargout = {sumsq(x(:))};",
    "logsig(z)": "varargout = {1 ./ (1 + exp(-z))};",
    "optimoptions(solver, varargin)": """
        varargout = {optimset('GradObj', 'on', 'MaxIter', 100)};""",
}


def for_octave(text: str) -> str:
    for rewrite in OCTAVE:
        if re.search(rewrite.only_if, text):
            text = re.sub(rewrite.old, rewrite.new, text)
    return text
