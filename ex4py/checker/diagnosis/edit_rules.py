"""What a piece of code may have been meant to be, each with the hint that goes with it."""

INDEX = "Check the numbers and the ends of the ranges here. One is off."
SIGN = "Check the signs here."
OPERATOR = "One operator here is not the one in the formula."
PRODUCT = "Is each product here meant as a matrix product, or element by element?"
TRANSPOSE = "Something here is the wrong way round: look at the transposes and the order."
BIAS = "Which entries belong to the bias unit? Check what this line keeps, drops or adds."
FACTOR = "Check what this line divides or multiplies by, and its brackets."
NAME = "This line uses one variable where another belongs."
FUNCTION = "This line applies a function that the formula does not have, or lacks one that it has."
ORDER = "Every reshape and every unrolling has to go in the same order."
KEPT = "Should this line add to the earlier value, replace it, or keep its result at all?"
UNUSED = "A value that you work out is never used. It belongs here."
SHARED = "Several names or rows here are one and the same array. Make a copy."
LOOP = "Should this line be inside the loop, or after it?"
CONSTANT = "Should these be ones or zeros?"

# Rules for one token: what it may become in both languages, in Python, and in Octave.
SWAPS: list[tuple[str, dict[str, str], dict[str, str], dict[str, str]]] = [
    (SIGN, {"+": "-", "-": "+", "+=": "-=", "-=": "+="},
     {"add": "subtract", "subtract": "add"}, {}),
    (PRODUCT, {},
     {"*": "@", "@": "*", "dot": "multiply", "matmul": "multiply", "multiply": "dot outer"},
     {"*": ".*", ".*": "*", "^": ".^", "/": "./"}),
    (KEPT, {"=": "+=", "+=": "=", "-=": "=", "==": "="}, {}, {}),
    ("// rounds down to a whole number.", {}, {"//": "/"}, {}),
    ("The logarithm in the cost is the natural one.",
     {"log10": "log", "log2": "log", "log1p": "log"}, {}, {}),
    (CONSTANT, {"zeros": "ones", "ones": "zeros"},
     {"zeros_like": "ones_like", "ones_like": "zeros_like", "empty": "zeros"}, {}),
    (FUNCTION,
     {"mean": "sum", "sum": "mean trace", "min": "max", "max": "min", "randn": "rand", "exp": "log",
      "log": "exp", "abs": "square", "sqrt": "square"},
     {"argmin": "argmax", "max": "argmax", "hstack": "vstack", "vstack": "hstack", "c_": "r_",
      "r_": "c_", "hsplit": "vsplit", "vsplit": "hsplit", "size": "len"},
     {"numel": "length rows", "length": "rows numel", "sum": "mean trace sumsq"}),
    (OPERATOR,
     {"/": "*", "+": "*", "-": "*", "*=": "/=", "/=": "*=", "<": "<= >",
      ">": ">= <", "<=": "< ==", ">=": "> =="},
     {"*": "** / + -", "**": "*", "^": "**", "!=": "==", "==": "!=", ",": "@"},
     {"*": "^ / + -", ".*": ".^ ./ + -", "./": ".*", "+": ".* *", ".^": ".*", "^": "*",
      "~=": "==", "!=": "==", "==": "~=", ",": ";", ";": ","}),
]  # fmt: skip
# Rules for a stretch of text: a pattern, and what it may become in Python and in Octave.
PATTERNS = [
    (SIGN, r"(?:^|(?<=[-+*/@=(\[,;]))( *)-", [r"\1"], [r"\1"]),
    (TRANSPOSE, r"\.T\b|\.transpose\(\)", [""], []),
    (TRANSPOSE, r"\.?'", [], [""]),
    (INDEX, r" *[-+] *1\b(?!\.\d)", [""], [""]),
    (ORDER, r""",? *(order *= *)?['"][FCfc]['"]""", [""], []),
    (ORDER, r"""(?<=['"])[CKA](?=['"])""", ["F"], []),
    (ORDER, r"\.(ravel|flatten)\(\)", [r".\1('F')"], []),
    (BIAS, r"(?<=\w)\[[-\d:, ]*:[-\d:, ]*\]",
     ["[:, 1:]", "[1:]", "[:, 0]", "[:, :1]", "[:, :-1]", "[0]", ""], []),
    (BIAS, r"(?<=\w)\((?:[-\d:, ]|end)*:(?:[-\d:, ]|end)*\)",
     [], ["(:, 2:end)", "(2:end)", "(2:end, :)", "(:, 1)", "(:)", ""]),
    (BIAS, r"(?<=[\[ ,]):(?=[\],])", ["1:"], []),
    (BIAS, r":-1\b", ["1:", ":"], []),
    (INDEX, r"\b0 *:(.*)- *1\b", [], [r"1:\1"]),
    (INDEX, r"range\(1, *(.*)\+ *1\)", [r"range(\1)"], []),
    (INDEX, r"range\(([^,]*)\)", [r"range(1, \1 + 1)"], []),
    (INDEX, r"\.size\b", [".shape[0]"], []),
    (INDEX, r"^(\(? *\w+ *= *)([^:]*)$", [], [r"\g<1>1:\2"]),
    (KEPT, r"=([-+])", [r"\1="], [r"\1="]),
    (INDEX, r"range\(1, *", ["range("], []),
    (INDEX, r"(?<=\w)\((\w+)\)", [], [r"(\1, :)", r"(:, \1)"]),
    (INDEX, r"(?<=\w)\[(\w+)\]", [r"[:, \1]"], []),
    (INDEX, r"\b1 *:([^:]*?)- *1\b", [], [r"2:\1"]),
    (TRANSPOSE, r"(?<=[(\[])([^()\[\],]+), *([^()\[\],]+)([)\]])", [r"\2, \1\3"],
     [r"\2, \1\3", r"\2, \1\3'"]),
    (FACTOR, r"/ *([\w.]+ *\* *[\w.]+)", [r"/ (\1)"], [r"/ (\1)"]),
    (FACTOR, r" *\.?[*/] *(?:\d+\.?\d*|m)\b", [""], [""]),
    (FACTOR, r"\b(?:\d+\.?\d*|m) *\.?\*(?!\*) *", [""], [""]),
    (FACTOR, r" *(?:\*\*|\.?\^) *2\b", [""], [""]),
    (FUNCTION, r", *axis *= *-?\d|(?<=\()axis *= *-?\d", [""], []),
    (SIGN, r"\b1\.?0? *- *", [""], [""]),
]  # fmt: skip
# Rules that add to an operand, which stands at {}.
WRAPS = [
    (TRANSPOSE, ["{}.T"], ["{}'"]),
    (INDEX, ["{}+1", "{}-1", "({}+1)"], ["{}+1", "{}-1", "({}+1)"]),
    (SIGN, ["-{}", "(1-{})"], ["-{}", "(1-{})"]),
    (BIAS, ["{}[:, 1:]", "{}[1:]"], ["{}(:,2:end)", "{}(2:end)"]),
    (FUNCTION, ["{}**2"], ["{}.^2"]),
    (FACTOR, ["(2*{})"], ["(2*{})"]),
]
# Rules for a statement's whole value.
WHOLES = [
    (FACTOR, ["({value}) / 2", "({value}) * 2"], ["({value}) / 2", "({value}) * 2"]),
    (FACTOR, ["({value}) / {m}", "({value}) * {m}"], ["({value}) / {m}", "({value}) * {m}"]),
    (INDEX, ["{value} + 1", "{value} - 1"], ["{value} + 1", "{value} - 1"]),
    (SIGN, ["-({value})"], ["-({value})"]),
    (TRANSPOSE, ["({value}).T"], ["({value})'"]),
    (SHARED, ["{numpy}array({value})"], []),
]
