"""`ex4py start`: empty functions to fill in, and the digits."""

from argparse import Namespace

from ex4py.cli.data_command import make_folder, write_digits
from ex4py.display.escaping import printable
from ex4py.files.writing import replacing

# The name, the outputs, the inputs, what to write, and what it returns until then.
FUNCTIONS = [
    ("sigmoid", "g", "z", "1 / (1 + exp(-z)), element by element.", ["0 * z"]),
    ("sigmoidGradient", "g", "z", "The sigmoid's derivative at z, element by element.", ["0 * z"]),
    (
        "nnCostFunction",
        "J, grad",
        "nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_",
        "The regularised cost, and its gradient unrolled like nn_params.\n\n"
        "nn_params holds Theta1, hidden x (1 + inputs), and then Theta2, labels x (1 + hidden),\n"
        "each column by column. X has a row for each example. y holds labels from 1.",
        ["0", "0 * nn_params"],
    ),
    (
        "randInitializeWeights",
        "W",
        "L_in, L_out",
        "Small random weights around zero, L_out x (1 + L_in).",
        ["[]"],
    ),
    ("predict", "p", "Theta1, Theta2, X", "The label, from 1, of each row of X.", ["[]"]),
]
PREAMBLE = '''"""Fill in the functions from the top, and run `ex4py check ex4.py` as you go."""

import numpy as np

from ex4py import load
'''
SCRIPT = """if __name__ == "__main__":
    data = load("ex4data1.mat")
    X, y = data["X"], data["y"].astype(int)
    print("Examples:", X.shape, "Labels:", np.unique(y))
"""


def main(options: Namespace) -> None:
    texts = _octave_files() if options.octave else {"ex4.py": _python_file()}
    if taken := [name for name in texts if (options.folder / name).exists()]:
        raise ValueError(f"{options.folder} already has {', '.join(taken)}. Choose another folder.")
    make_folder(options.folder)
    for name, text in texts.items():
        with replacing(options.folder / name) as file:
            file.write(text.encode())
    written = list(texts)
    if not (digits := options.folder / "ex4data1.mat").exists():
        write_digits(digits)
        written.append(digits.name)
    print(printable(f"Wrote {', '.join(written)} in {options.folder.resolve()}"))
    print("Fill in the functions, and run `ex4py check` on that folder as you go.")


def _python_file() -> str:
    pieces = [PREAMBLE]
    for name, outputs, inputs, task, values in FUNCTIONS:
        docstring = task.replace("\n", "\n    ").replace("    \n", "\n") + "\n    " * ("\n" in task)
        body = "".join(f"    {o} = {v}\n" for o, v in zip(outputs.split(", "), values, strict=True))
        pieces.append(f'def {name}({inputs}):\n    """{docstring}"""\n{body}    return {outputs}\n')
    return "\n\n".join([*pieces, SCRIPT])


def _octave_files() -> dict[str, str]:
    files = {}
    for name, outputs, inputs, task, values in FUNCTIONS:
        returned = f"[{outputs}]" if len(values) > 1 else outputs
        lines = [
            f"function {returned} = {name}({inputs.replace('lambda_', 'lambda')})",
            *(f"  % {line}".rstrip() for line in task.splitlines()),
            *(f"  {o} = {v};" for o, v in zip(outputs.split(", "), values, strict=True)),
            "end\n",
        ]
        files[f"{name}.m"] = "\n".join(lines)
    return files
