"""`ex4py start`: empty functions to fill in, and the digits."""

from argparse import Namespace

from ex4py.cli import starters
from ex4py.cli.data_command import make_folder, write_digits
from ex4py.display.escaping import printable
from ex4py.files.writing import replacing


def main(options: Namespace) -> None:
    texts = _texts(options)
    if taken := [name for name in texts if (options.folder / name).exists()]:
        raise ValueError(f"{options.folder} already has {', '.join(taken)}. Choose another folder.")
    make_folder(options.folder)
    for name, text in texts.items():
        with replacing(options.folder / name) as file:
            file.write(text.encode())
    written = list(texts)
    digits = options.folder / f"ex{options.exercise}data1.mat"
    if not (options.notebook or digits.exists()):
        write_digits(digits)
        written.append(digits.name)
    print(printable(f"Wrote {', '.join(written)} in {options.folder.resolve()}"))
    if options.notebook:
        print("Open it in Jupyter, and work from the top. Each part has its own check.")
    else:
        print("Fill in the functions, and run `ex4py check` on that folder as you go.")


def _texts(options: Namespace) -> dict[str, str]:
    if options.notebook and options.octave:
        raise ValueError("The notebook is in Python. Choose --notebook or --octave.")
    if options.octave:
        return starters.octave_files(options.exercise)
    if options.notebook:
        return {f"ex{options.exercise}.ipynb": starters.notebook(options.exercise)}
    return {f"ex{options.exercise}.py": starters.script(options.exercise)}
