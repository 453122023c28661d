"""`ex4py predict` on pictures of digits."""

import io
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps, features

import ex4py
from ex4py.cli.read_pictures import read_pictures
from ex4py.files.picture import read_picture
from ex4py.images.layout import find_layout

KEPT = np.arange(5000) % 5 > 0  # for training


@pytest.fixture(scope="module")
def network(digits):
    return ex4py.train(digits[0][KEPT], digits[1][KEPT], lambda_=1, max_iter=100, rng=0)


@pytest.fixture(scope="module")
def model(tmp_path_factory, network):
    path = tmp_path_factory.mktemp("digits") / "model.mat"
    network.save(path)
    return path


@pytest.fixture(scope="module")
def mnist():
    """Our digits as MNIST has them: rows first, and 0 for zero."""
    X, y = ex4py.load_digits(28)
    return X.reshape(-1, 28, 28).transpose(0, 2, 1), y % 10


def test_held_out_digits_as_pictures(cli, model, mnist):
    rng, images, labels = np.random.default_rng(0), mnist[0][::125], mnist[1][::125]
    for k, pixels in enumerate(images):
        side = rng.integers(60, 160)
        digit = Image.fromarray((255 * pixels).astype("u1")).resize((side, side))
        page = Image.new("L", (260, 200))
        page.paste(digit, (rng.integers(260 - side), rng.integers(200 - side)))
        ImageOps.invert(page).save(f"{k}.png")
    _, printed, said = cli("predict", model, *(f"{k}.png" for k in range(len(images))))
    assert np.mean(np.array(printed.split()) == labels.astype(str)) >= 0.9, said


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
    rng = np.random.default_rng(0)
    shaded = np.asarray(drawn_three("RGB", "ivory", "navy")) * np.linspace(0.5, 0.9, 900)[:, None]
    photo = Image.fromarray((shaded + rng.normal(0, 4, shaded.shape)).clip(0, 255).astype("u1"))
    exif = Image.Exif()
    exif[0x0112] = 6  # stored on its side
    photo.rotate(90, expand=True).save("phone.jpg", exif=exif)
    names = sorted(path.name for path in Path().iterdir())
    _, printed, said = cli("predict", model, *names)
    assert printed == "3\n" * 5, said


def photo(text, scene="", name="photo.jpg"):
    """Save a noisy photo of `text` on a tilted sheet, with whatever `scene` names."""
    y, x = np.mgrid[-300:300, -225:225]
    across, down = x + 0.08 * y, y - 0.08 * x + x**2 / 20_000  # the sheet is not quite flat
    grey = np.full(x.shape, 0.85)
    if "ruled" in scene or "squared" in scene:
        grey[down % 45 < 2] = 0.5
    if "squared" in scene:
        grey[across % 45 < 2] = 0.5
    if "speck" in scene:
        grey[np.hypot(x, y) < 4] = 0.1
    ink = Image.new("1", (450, 600))
    ImageDraw.Draw(ink).text((235, 290), text, 1, ImageFont.load_default(150), "mm")
    grey[np.asarray(ink)] = 0.3
    if "desk" in scene:
        grey = np.where((abs(across) < 170) & (abs(down) < 230), grey, 0.2 + 0.04 * np.sin(y / 2))
    if "lamp" in scene:
        grey *= 1 - (x**2 + y**2) / 500**2
    if "shadow" in scene:
        grey *= 0.8 + 0.2 * np.tanh((x + y) / 30)
    grey += np.random.default_rng(0).normal(0, 0.015, x.shape)
    Image.fromarray((255 * grey.clip(0, 1)).astype("u1")).save(name)
    return name


SCENES = ["ruled", "squared", "desk", "lamp", "ruled shadow", "squared desk lamp"]


@pytest.mark.parametrize("scene", SCENES)
def test_paper_desk_and_light(cli, model, scene):
    status, printed, said = cli("predict", model, *(photo(d, scene, f"{d}.jpg") for d in "027"))
    assert printed == "0\n2\n7\n", said
    assert status == 0, said


def test_a_fine_dark_pen_under_a_lamp_is_not_light_ink(cli, model):
    y, x = np.mgrid[-400:400, -400:400]
    grey = 190 - (x**2 + y**2) / 4000
    grey[(abs(x + y / 30) < 3) & (abs(y) < 160)] = 50
    Image.fromarray(grey.astype("u1")).save("one.png")
    _, printed, said = cli("predict", model, "one.png")
    assert printed == "1\n", said


def refusal(cli, *arguments):
    """The one line of a command that must fail."""
    status, printed, said = cli("predict", *arguments)
    assert (status, printed, said.count("\n")) == (2, "", 1), printed + said
    return said


@pytest.mark.parametrize("scene", ["", "speck", *SCENES])
def test_blank_paper_is_refused(cli, model, scene):
    assert "photo.jpg: it looks blank" in refusal(cli, model, photo("", scene))


@pytest.mark.parametrize(
    ("text", "scene"), [("42", ""), ("11", "ruled"), ("7    1", "lamp"), ("365", "desk")]
)
def test_several_digits_are_refused(cli, model, text, scene):
    assert "several digits" in refusal(cli, model, photo(text, scene))


def test_a_model_trained_on_mnists_own_layout(cli, mnist):
    X, y = 255 * mnist[0].reshape(-1, 784)[::2], mnist[1][::2]
    thetas = ex4py.train(X, y, scale=True, max_iter=50, rng=0).thetas
    ex4py.save("bare.mat", Theta1=thetas[0], Theta2=thetas[1])  # nothing says that 0 is first
    _, printed, said = cli("predict", "bare.mat", *(photo(d, "", f"{d}.jpg") for d in "037"))
    assert printed == "0\n3\n7\n", said


@pytest.mark.parametrize(
    ("rows_first", "paper", "ink"),
    [(0, 0, 1), (1, 0, 255), (1, -1, 1), (0, 255, 0), (1, 1, 0), (1, -0.424, 2.821)],
)
def test_each_layout_is_found(network, rows_first, paper, ink):
    first, second = network.thetas
    W = first[:, 1:] / (ink - paper)
    if rows_first:
        W = W.reshape(-1, 20, 20).transpose(0, 2, 1).reshape(-1, 400)
    order = np.random.default_rng(0).permutation(10)
    first = np.column_stack([first[:, 0] - paper * W.sum(axis=1), W])
    layout = find_layout(ex4py.Network([first, second[order]]))
    assert (layout.rows_first, layout.paper, layout.ink) == (rows_first, paper, ink)
    assert layout.digits.tolist() == ((order + 1) % 10).tolist()


def test_a_model_of_standardised_pixels(digits, mnist):
    X, y = digits[0][1::2], digits[1][1::2]
    X = (X - X.mean(axis=0)) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    layout = find_layout(ex4py.train(X, y, lambda_=1, scale=False, max_iter=30, rng=0))
    read = layout.digits[layout.chances(mnist[0][::10]).argmax(axis=1)]
    assert np.mean(read == mnist[1][::10]) > 0.85


def test_a_model_of_two_digits_says_so(cli, digits):
    X, y = digits[0][:1000], digits[1][:1000] % 10
    ex4py.train(X, y, max_iter=10, rng=0).save("two.mat")
    _, printed, said = cli("predict", "two.mat", photo("0"))
    assert printed == "0\n", said
    assert "knows only the digits 0, 1" in said


@pytest.mark.parametrize(
    ("shape", "classes", "words"),
    [
        ((10, 401), None, "does not read digits"),
        ((2, 785), ["cat", "dog"], "tells cat, dog apart"),
        ((10, 65), None, "400 or 784 inputs, not 64"),
    ],
)
def test_a_model_that_reads_no_digits_is_refused(cli, shape, classes, words):
    ex4py.Network([np.random.default_rng(0).normal(size=shape)], classes=classes).save("other.mat")
    assert words in refusal(cli, "other.mat", photo("2"))


def test_one_bad_picture_keeps_the_others_in_line(cli, model):
    Path("table.csv").write_text("1,2\n3,4\n")
    Path("cut.png").write_bytes(b"\x89PNG")
    bad = [photo("", "", "blank.jpg"), "table.csv", "cut.png", "missing.png"]
    status, printed, said = cli("predict", model, photo("2"), *bad, photo("7", "", "seven.jpg"))
    assert (status, printed) == (2, "2\n?\n?\n?\n?\n7\n"), said
    lines = [
        r"photo.jpg: 2, with confidence \d+%",
        "blank.jpg: it looks blank",
        "table.csv is not a picture",
        "cut.png: it is cut short",
        "no file missing.png",
        r"seven.jpg: 7, with confidence \d+%",
    ]
    for pattern, line in zip(lines, said.splitlines(), strict=True):
        assert re.search(pattern, line), line


def test_the_bad_picture_may_be_the_first(cli, network, capsys):
    assert read_pictures(network, [Path("missing.png"), Path(photo("2"))]) == 2
    assert capsys.readouterr().out == "?\n2\n"


@pytest.mark.parametrize(
    ("brands", "words"),
    [
        (b"heic\0\0\0\0mif1heic", "HEIC photo.*Export it as JPEG"),
        (b"mif1\0\0\0\0mif1heic", "HEIC photo"),
        (b"avif\0\0\0\0mif1avif", "AVIF picture.*upgrade pillow"),
        (b"qt  \0\0\0\0qt  qt  ", "a video"),
    ],
)
def test_what_pillow_cannot_open_is_named(cli, model, monkeypatch, brands, words):
    monkeypatch.setattr(features, "get_supported_modules", list)  # as if it lacked AVIF
    Path("phone").write_bytes(b"\0\0\0\x18ftyp" + brands + bytes(100))
    said = refusal(cli, model, "phone")
    assert re.search(words, said), said


@pytest.mark.skipif("avif" not in features.get_supported_modules(), reason="Pillow lacks AVIF.")
def test_avif_is_read(cli, model):
    _, printed, said = cli("predict", model, photo("2", name="two.avif"))
    assert printed == "2\n", said


def blank_jpeg(width, height):
    """A grey JPEG, made by repeating one block's code so that its pixels are never in memory."""
    file = io.BytesIO()
    Image.new("L", (32, 8), 128).save(file, "JPEG")
    data = file.getvalue()
    size, scan = data.index(b"\xff\xc0") + 5, data.index(b"\xff\xda") + 10
    header = data[:size] + struct.pack(">HH", height, width) + data[size + 4 : scan]
    return header + data[scan:-2] * (width * height // 256) + data[-2:]


def test_a_jpeg_of_200_megapixels_is_read():
    assert read_picture(blank_jpeg(16320, 12240)).shape == (750, 1000)


def test_what_is_too_large_is_not_called_damaged(cli, model):
    Path("huge.jpg").write_bytes(blank_jpeg(16000, 16000))
    assert "more than 250 megapixels. Crop it" in refusal(cli, model, "huge.jpg")
    Image.new("1", (8, 8)).save("huge.bmp")
    data = Path("huge.bmp").read_bytes()
    for side in (12_000, 20_000):  # under Pillow's own limit, and over it
        Path("huge.bmp").write_bytes(data[:18] + struct.pack("<ii", side, side) + data[26:])
        assert "more than 120 megapixels. Crop it" in refusal(cli, model, "huge.bmp")
