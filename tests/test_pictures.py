"""`ex4py predict` on pictures of digits."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import ex4py
from ex4py.cli import main

rng = np.random.default_rng(0)


@pytest.fixture(scope="module")
def model(tmp_path_factory, digits):
    """Trained by default, on all but every fifth digit."""
    folder, kept = tmp_path_factory.mktemp("digits"), np.arange(5000) % 5 > 0
    ex4py.save(folder / "data.mat", X=digits[0][kept], y=digits[1][kept])
    assert main(["train", str(folder / "data.mat"), "--out", str(folder / "model.mat")]) == 0
    return folder / "model.mat"


def test_held_out_digits_as_pictures(cli, model):
    (X, y), right = ex4py.load_digits(28), []
    for pixels, label in zip(X[::10], y[::10], strict=True):
        side = rng.integers(60, 160)
        digit = Image.fromarray((255 * pixels.reshape(28, 28).T).astype("u1")).resize((side, side))
        page = Image.new("L", (260, 200))
        page.paste(digit, (rng.integers(260 - side), rng.integers(200 - side)))
        ImageOps.invert(page).save("digit.png")
        right.append(cli("predict", model, "digit.png")[1] == f"{label % 10}\n")
    assert np.mean(right) >= 0.9


def drawn_three(mode, paper, ink):
    image = Image.new(mode, (900, 1200), paper)
    for top in (300, 500):
        ImageDraw.Draw(image).arc(
            (200, top, 480, top + 206), 220 + (top > 300) * 40, 100 + (top > 300) * 40, ink, 7
        )
    return image


def test_kinds_of_picture(cli, model):
    drawn_three("L", 0, 255).save("chalk.bmp")
    drawn_three("I;16", 60000, 9000).save("deep.png")
    drawn_three("RGBA", (0, 0, 0, 0), "black").save("clear.png")
    drawn_three("RGBA", (255, 255, 255, 0), "white").save("clear-white.png")
    shaded = np.asarray(drawn_three("RGB", "ivory", "navy")) * np.linspace(0.5, 0.9, 900)[:, None]
    photo = Image.fromarray((shaded + rng.normal(0, 4, shaded.shape)).clip(0, 255).astype("u1"))
    exif = Image.Exif()
    exif[0x0112] = 6  # stored on its side
    photo.rotate(90, expand=True).save("phone.jpg", exif=exif)
    assert {p.name: cli("predict", model, p)[1] for p in Path().iterdir()} == {
        p.name: "3\n" for p in Path().iterdir()
    }
    Image.new("L", (50, 50), 200).save("blank.png")
    assert "looks blank" in cli("predict", model, "blank.png")[2]
