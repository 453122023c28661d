"""`ex4py grade`, and `ex4py check` on a class."""

import csv
import io
import json
import re
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import unquote

import pytest
from conftest import ROOT

from ex4py.checker.report import Finding, Part, Report
from ex4py.classroom import entries, marking, unpacking
from ex4py.classroom.recognition import several_students
from ex4py.classroom.roster import roster
from ex4py.cli import main

SLIP = (ROOT / "docs" / "my_ex4.py").read_text("utf-8")
RIGHT = SLIP.replace("sigmoidGradient(a2)", "a2 * (1 - a2)")
BORROWER = "from lender import *\n"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, signals or odd names")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def packed(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def rows(out):
    with Path(out, "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def feedback(student):
    return Path("out", "feedback", f"{student}.html").read_text("utf-8")


@pytest.fixture
def listing(monkeypatch):
    """Stand in for the checker. Each student's `file` then lists all that it was given."""

    def check(path, options):
        found = [p.relative_to(path).as_posix() for p in path.rglob("*") if p.is_file()]
        return Report("correct", 4, " ".join(sorted(found)) or path.name)

    monkeypatch.setattr(marking, "check_path", check)
    return lambda: {student: row["file"] for student, row in rows("out").items()}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A class that the real checker has marked, and its files as they were before."""
    top = tmp_path_factory.mktemp("marked")
    first = "    m, cut ="
    files = {
        "lender.py": RIGHT,
        "borrower.py": BORROWER,
        "slip/ex4/ex4.py": SLIP,
        "zipped.zip": packed({"a/b/c/d/e/ex4.py": RIGHT, "__MACOSX/a/._ex4.py": "?"}),
        "cut.zip": packed({"ex4.py": RIGHT})[:-30],
        "crash.py": RIGHT.replace(first, f"    import os; os._exit(1)\n{first}"),
        "path.py": RIGHT.replace(first, f"    raise OSError('<b>' + __file__)\n{first}"),
    }
    before = contents(write(top / "class", files))
    assert main(["grade", str(top / "class"), "--out", str(top / "out"), "--timeout", "60"]) == 0
    return top, before


def test_each_student_has_a_row(marked):
    top, before = marked
    found = rows(top / "out")
    assert {student: row["verdict"] for student, row in found.items()} == {
        **dict.fromkeys(["lender", "zipped"], "correct"),
        **dict.fromkeys(["crash", "cut", "path"], "error"),
        "borrower": "unfinished",
        "slip": "wrong",
    }
    assert found["crash"]["mistakes"] == "crash"
    assert contents(top / "class") == before


def test_the_row_is_what_check_gives(marked, cli):
    top, _ = marked
    alone = json.loads(cli("check", top / "class" / "slip", "--json", "--timeout", 60)[1])
    assert rows(top / "out")["slip"] == {
        "student": "slip",
        "verdict": alone["verdict"],
        "score": str(alone["score"]),
        **{p["name"]: str(p["points"]) if p["out_of"] else p["status"] for p in alone["parts"]},
        "mistakes": ", ".join(finding["id"] for finding in alone["findings"]),
        "file": "ex4/ex4.py",
    }


def test_the_pages_stand_alone(marked):
    out = marked[0] / "out"
    index = (out / "index.html").read_text("utf-8")
    pages = {link: (out / link).read_text("utf-8") for link in re.findall('href="(.*?)"', index)}
    assert len(pages) == 7
    assert "Spread of scores" in index and "Commonest mistakes" in index
    assert "sigmoidGradient(a2)" in pages["feedback/slip.html"]
    assert "&lt;b&gt;path.py" in pages["feedback/path.html"]
    assert "cut.zip is cut short" in pages["feedback/cut.html"]
    for page in pages.values():
        assert not re.search(r"href=|src=|<script|<b>|ex4py-\w{8}", page)


def test_a_hang_is_that_students_row(cli, tmp_path):
    hang = RIGHT.replace("    m, cut =", "    while True: pass\n    m, cut =")
    write(tmp_path / "class", {"student-1.py": hang})
    assert cli("grade", "class", "--out", "out", "--timeout", 0.2)[0] == 0
    assert "did not finish" in feedback("student-1")


def test_canvas_files_run_together_in_octave(needs_octave, cli, tmp_path):
    names = {"nnCostFunction-1": "nnCostFunction", "sigmoidGradient": "sigmoidGradient"}
    files = {
        f"pupil_LATE_71_90{k}_{sent}.m": (ROOT / "reference_octave" / f"{name}.m").read_bytes()
        for k, (sent, name) in enumerate(names.items())
    }
    cli("grade", write(tmp_path / "class", files), "--out", "out", "--timeout", 60)
    assert [(r["score"], r["file"]) for r in rows("out").values()] == [("100", "nnCostFunction.m")]


@pytest.mark.parametrize("as_zip", [False, True])
def test_exports_are_grouped(cli, tmp_path, listing, as_zip):
    files = {
        "Student One_11_assignsubmission_file_/ex4.py": "",
        "Student One_12_assignsubmission_file/work.zip": packed({"work/a.m": "", "work/b.m": ""}),
        "Student Two_13_assignsubmission_file_ex4.py": "",
        "Student Two_13_assignsubmission_file_helper.py": "",
        "Student Two_13_assignsubmission_onlinetext_onlinetext.html": "",
        "threestudent_21_501_ex4-2.py": "",
        "threestudent_21_502_my_helper.py": "",
        "fourstudent_LATE_22_503_ex4.zip": packed({"ex4.ipynb": ""}),
        "fivestudent_23_504_part-1.py": "",
        "fivestudent_23_505_part-2.py": "",
        "hw4_2025_1_a.py": "",
        "hw4_2025_2_b.py": "",
        "student.6/ex4.py": "",
        "__MACOSX/._x.py": "",
        ".DS_Store": "",
    }
    wrapped = {f"export/{name}": content for name, content in files.items()}
    write(tmp_path, {"export.zip": packed(wrapped)} if as_zip else wrapped)
    cli("grade", "export" + ".zip" * as_zip, "--out", "out")
    assert listing() == {
        "Student One (11)": "ex4.py",
        "Student One (12)": "a.m b.m",
        "Student Two": "ex4.py helper.py onlinetext.html",
        "threestudent": "ex4.py my_helper.py",
        "fourstudent": "ex4.ipynb",
        "fivestudent": "part-1.py part.py",
        "hw4_2025_1_a": "hw4_2025_1_a.py",
        "hw4_2025_2_b": "hw4_2025_2_b.py",
        "student.6": "ex4.py",
    }


def test_students_are_in_order_and_never_merged():
    names = ["s-10.py", "s-2.py", "s-2.m", "S-2.py", "s-2.py.zip"]
    found = roster(entries.Entry(name, False, list) for name in names)
    assert [s.student for s in found] == ["s-2.m", "S-2.py", "s-2.py-2", "s-2.py-3", "s-10"]


@posix
def test_names_stay_text(cli, tmp_path, monkeypatch):
    finding = Finding("slip", "<img src=x>")
    report = Report("wrong", 4, "@f.py", parts=[Part("Cost", "wrong", 0, 30)], findings=[finding])
    monkeypatch.setattr(marking, "check_path", lambda *_: report)
    names = ["=1+1", "a;-1", "<i>é", "a b", "a#b", "a\nb", "index", "nul"]
    cli("grade", write(tmp_path / "class", {f"{name}.py": "" for name in names}), "--out", "out")
    assert Path("out/marks.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,verdict,score,Cost,")
    assert {"'=1+1", "a;'-1", "<i>é"} <= set(rows("out"))
    assert {row["file"] for row in rows("out").values()} == {"'@f.py"}
    index = Path("out/index.html").read_text("utf-8")
    links = {Path("out", unquote(link)) for link in re.findall('href="(.*?)"', index)}
    assert len(links) == len(names) and links == set(Path("out/feedback").iterdir())
    assert not any(re.search("<i>|<img", p.read_text("utf-8")) for p in Path("out").rglob("*.html"))


@posix
def test_nothing_leads_out_of_a_submission(cli, tmp_path, listing):
    link = zipfile.ZipInfo("link.py")
    link.external_attr = 0o120777 << 16
    climbing = {"../" * k + "up.py": "" for k in range(1, 8)} | {"..\\up.py": "", link: "../a.py"}
    files = {"a/ex4.py": "", "b/own.py": "", "c.zip": packed(climbing | {"own.py": ""})}
    folder = write(tmp_path / "class", files | {"b/env/pyvenv.cfg": "", "b/env/lib/x.py": ""})
    links = {"b/ex4.py": "../a/ex4.py", "b/all": "..", "b/same.py": "own.py", "d": "a", "e": "e"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    cli("grade", "class", "--out", "out")
    assert listing() == {"a": "ex4.py", "b": "own.py same.py", "c": "own.py", "d": "", "e": ""}
    assert "is a link to other work" in feedback("d")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (packed({"ex4.py": "0" * 2_000_000}), "over 1 MB unpacked"),
        (packed({f"{k}.zip": packed({"x": "0" * 600_000}) for k in range(2)}), "over 1 MB"),
        (packed({f"{k}.py": "" for k in range(21)}), "over 20 files"),
        (packed({f"{k}.py": "" for k in range(200)}), "too many files to list"),
        (packed({"a/" * 50 + "ex4.py": ""}), "over 40 deep"),
        (packed({"ex4.py": "x"}, zipfile.ZIP_BZIP2), "Zip it again with Deflate"),
        (packed({"ex4.py": "abc"}, zipfile.ZIP_STORED).replace(b"abc", b"abd"), "is damaged"),
        (packed({"report.pdf": ""}), "no code in what was handed in"),
        (b"", "is not a zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_that_students_row(cli, tmp_path, listing, monkeypatch, content, words):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 10**6)
    monkeypatch.setattr(unpacking, "MAX_FILES", 20)
    monkeypatch.setattr(entries, "MAX_INDEX", 5000)
    cli("grade", write(tmp_path / "class", {"bad.zip": content, "good.py": ""}), "--out", "out")
    assert [row["verdict"] for row in rows("out").values()] == ["error", "correct"]
    assert words in feedback("bad")


def test_marks_are_replaced_only_when_asked(cli, tmp_path, listing):
    folder = write(tmp_path / "class", {"a.py": "", "b.py": ""})
    cli("grade", folder, "--out", folder / "out")
    before = contents(write(folder / "out", {"feedback/own.html": "the teacher's"}))
    (folder / "b.py").unlink()
    status, _, said = cli("grade", folder, "--out", folder / "out")
    assert status == 2 and "Use --force" in said and contents(folder / "out") == before
    cli("grade", folder, "--out", folder / "out", "--force")
    assert {page.stem for page in (folder / "out" / "feedback").iterdir()} == {"a", "own"}
    cli("grade", folder, "--out", "out")
    assert list(rows(folder / "out")) == list(rows("out")) == ["a"]


@pytest.mark.parametrize(
    ("folder", "out", "words"),
    [
        ("missing", "out", "no folder or zip"),
        ("one.py", "out", "use `ex4py check`"),
        ("cut.zip", "out", "cut short"),
        ("empty", "out", "is empty"),
        ("class", "one.py", "is a file"),
        ("class", "class", "among the submissions"),
        ("class", "class/a/out", "a student's work"),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, folder, out, words):
    write(tmp_path, dict.fromkeys(["one.py", "cut.zip", "empty/.keep", "class/a/ex4.py"], ""))
    before = set(tmp_path.rglob("*"))
    status, _, said = cli("grade", folder, "--out", out)
    assert words in said
    assert status == 2 and set(tmp_path.rglob("*")) == before


def test_a_student_on_the_other_exercise_is_pointed_out(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(marking, "check_path", lambda p, _: Report("correct", int(p.stem[1])))
    write(tmp_path / "class", dict.fromkeys(["a4.py", "b4.py", "c3.py"], ""))
    assert "Marked on exercise 3, not 4: c3." in cli("grade", "class", "--out", "out")[1]


@posix
def test_ctrl_c_keeps_the_rows_so_far(tmp_path):
    write(tmp_path / "class", {"a.zip": ""} | {f"student-{k}.py": RIGHT for k in range(300)})
    code = "import sys, signal, ex4py.cli as cli\n"
    code += "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(cli.main())"
    command = [sys.executable, "-c", code, "grade", "class", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert "1/301" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert 1 <= len(rows(tmp_path / "out")) < 301
    assert "Stopped early" in (tmp_path / "out" / "index.html").read_text("utf-8")


def solutions(folder, names):
    zipped = packed({"ex4.py": RIGHT})
    return write(folder, {name: zipped if ".zip" in name else RIGHT for name in names.split()})


@pytest.mark.parametrize(
    "names",
    [
        "student-1/ex4.py student-2/ex4/ex4.py",
        "student-1.py student-2.zip",
        "red_solution.py green_solution.py blue_solution.py",
        "100234.ipynb 100871.ipynb",
        "one_1_assignsubmission_file_/a.py two_2_assignsubmission_file_/a.py",
        "one_11_501_ex4.py two_12_502_ex4.py",
    ],
)
def test_check_knows_a_class(cli, tmp_path, names):
    status, printed, _ = cli("check", solutions(tmp_path / "class", names), "--json")
    [finding] = json.loads(printed)["findings"]
    assert status == 2 and finding["id"] == "several-students"
    assert "ex4py grade" in finding["message"]


@pytest.mark.parametrize(
    "names",
    [
        " ".join(f"machine-learning-ex{k}/ex{k}/code.py" for k in range(1, 9)),
        "python/ex4.py octave/nnCostFunction.m",
        "ex4.py ex4_template.py ex4_solution.py",
        "ex4a.py ex4b.py ex4c.py",
        "ex4_quick.py ex4_tidy.py",
        "2023/ex4.py 2024/ex4.py 2025-01-05/ex4.py",
        "ex4/ex4.py ex4.zip backup/ex4.py",
        ".git/HEAD red/ex4.py blue/ex4.py",
        "one_11_501_ex4.py one_11_502_helper.py",
    ],
)
def test_one_learners_work_is_no_class(tmp_path, names):
    assert several_students(solutions(tmp_path, names)) == []


def test_the_parts_of_one_program_are_no_class(tmp_path):
    data = packed({"1.png": ""})
    assert not several_students(write(tmp_path / "a", {"pictures.zip": data, "sets.zip": data}))
    files = {"layers.py": RIGHT, "learner.py": f"import layers\n{RIGHT}"}
    assert not several_students(write(tmp_path / "b", files))
