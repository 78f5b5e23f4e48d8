"""Marks, and the files that they come from and go to."""

import csv
import json
import zipfile

import pytest
from support import ROOT
from test_command import probcalc

from probcalc.grade import mark_all, read_key
from probcalc.session import Settings

KEY = """problem 1
P(D) = 0.02; P(T | D) = 0.9; P(T | not D) = 0.05
(a) P(T) = ?
(b) P(D | T) = ?  [2 points]
(c) independent D, T ?
problem 2
W in {sunny, rainy, snowy}; P(W) = {0.5, 0.3, 0.2}; P(A) = 0.3; P(Q) = p
(a) P(W | not snowy) = ?
(b) most likely W ?
(c) P(A and sunny) = ?
(d) P(not Q) = ?
problem 3
Y ~ normal(100, 15)
(a) P(85 < Y < 115) = ?
problem 4
G in {A, B, C}; P(G) = {0.2, 0.5, 0.3}; R in {Pass, Fail}; P(R) = {0.2, 0.8}; P(Z) = 0; P(K) = 0.4
(a) most likely G ?
(b) P(R) = ?
(c) P(K | Z) = ?
(d) P(K) = 0.4 ?
(e) independent K, Z ?
problem 5
independent U, V; exclusive U, T; P(U) = 0.5; P(T) = 0.2
(a) independent U, T ?
problem 6
P(U) = 0.5
(b) 8 * P(U) = ?
"""
HOMEWORK = ROOT / "examples" / "homework"


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    path = tmp_path_factory.mktemp("key") / "key.prob"
    path.write_text(KEY)
    return read_key(str(path), Settings())


ANSWERS = [
    ("1 (b)", "(b) 18/67", "correct", 1),
    ("1 (b)", "b. P(D|T) = 0.018/0.067\n   = 0.269", "rounded", 1),
    ("1 (b)", "P(D | T) = 26.9%", "rounded", 1),
    ("1 (b)", "**(b)** 0.269 (3 s.f.)", "rounded", 1),
    ("1 (b)", "(b) 18/67 or 0.269", "rounded", 1),
    ("1 (b)", "(b) 18 out of 67", "correct", 1),
    ("1 (b)", "(b) 0.018/0.067 =\n0.2687", "rounded", 1),
    ("1 (b)", "(b) the probability is 0.018/0.067 = 0.27, so about 27% of positives are ill", "rounded", 1),
    ("1 (b)", "(a) 0.067 (b) 0.269 (c) no", "rounded", 1),
    ("1 (b)", "(b) By Bayes' rule\nP(T) = 0.067\nP(D|T) = 0.27\nP(T|D) = 0.9", "rounded", 1),
    ("1 (b)", "(b) 0.9\n(b) 0.269", "rounded", 1),
    ("1 (b)", "(b) 0.269\n(b) 0.9", "wrong", 0),
    ("1 (b)", "(b) 0.9\nactually I think (b) is 0.269", "rounded", 1),
    ("1 (b)", "(b) 0.269\nSorry, (b) should be 0.9", "wrong", 0),
    ("1 (b)", "(b) 0.269\nActually (b) is surprisingly low", "rounded", 1),
    ("6 (b)", "(b) 4 out of 8", "unreadable", 0),
    ("1 (b)", "(b) 0.3", "close", 0.5),
    ("1 (b)", "(b) 0.9 * 0.2 / 0.067 = 0.269", "wrong", 0.5),
    ("1 (b)", "(a) 0.05\n(b) 0.018/0.05 = 0.36", "wrong", 0.5),
    ("1 (b)", "(a) 0.05\n(b) 0.36", "wrong", 0.5),
    ("1 (b)", "(a) 0.05\n(b) 0.018/0.05 = 0.4444", "wrong", 0),
    ("1 (b)", "P(D|T) = P(D|T)", "wrong", 0),
    ("1 (b)", "(b) P(T|D) P(D) / P(T)", "wrong", 0),
    ("1 (b)", "tolerance 90%\nP(T) = 0.5\n(b) 0.2", "wrong", 0),
    ("1 (b)", "(b) 0.269 or 0.9", "unreadable", 0),
    ("1 (b)", "(b) 9^9^9^9", "unreadable", 0),
    ("1 (b)", "P(D|T = 0.269", "unreadable", 0),
    ("1 (b)", 'P(D|T) = ?\nload "key.prob"', "missing", 0),
    ("1 (a)", "(a) 0.9 x 0.02 + 0.05 x 0.98 = 0.067", "correct", 1),
    ("1 (a)", "(a) P(T and D) = 0.018\nP(T and not D) = 0.049\nTotal: 0.067", "correct", 1),
    ("1 (a)", "A. Student\n(a) 0.067\nA. Student, 2nd year", "correct", 1),
    ("1 (c)", "(c) No, they are not independent.", "correct", 1),
    ("1 (c)", "independent D, T ? no", "correct", 1),
    ("1 (c)", "(c) They are not dependent", "wrong", 0),
    ("1 (c)", "(c) No idea", "unreadable", 0),
    ("1 (c)", "(c) No, they are independent", "unreadable", 0),
    ("2 (a)", "(a) {5/8, 3/8, 0}", "correct", 1),
    ("2 (a)", "(a) rainy: 0.38, sunny: 0.63", "rounded", 1),
    ("2 (a)", "P(sunny | not snowy) = 5/8\nP(rainy | not snowy) = 3/8", "correct", 1),
    ("2 (a)", "P(W | not snowy) = {0.5, 0.3, 0}", "wrong", 0),
    ("2 (b)", "(b) W = sunny", "correct", 1),
    ("2 (b)", "(b) sunny or rainy", "wrong", 0),
    ("2 (c)", "(c) not enough information", "correct", 1),
    ("2 (c)", "(c) 0 to 0.3", "correct", 1),
    ("2 (c)", "(c) 0.15", "undetermined", 0),
    ("2 (d)", "(d) 1 - p", "correct", 1),
    ("1 (a)", "(a) 0.9*0.02 = 0.018\n0.05*0.98 = 0.049\n0.018 + 0.049 = 0.067", "correct", 1),
    ("1 (a)", "(a) 0.018 + 0.049 = 0.067\ncheck 0.067 + 0.933 = 1", "correct", 1),
    ("1 (a)", "P(T) = 0.018 + 0.049 = 0.067\n0.018/0.067 = 0.269", "correct", 1),
    ("1 (a)", "(a) 0.018 + 0.049, which is 0.067.", "correct", 1),
    ("1 (a)", "(a) 0.067, so the answer is 0.7", "wrong", 0),
    ("1 (a)", "(a) the chance of at least one is 0.067", "correct", 1),
    ("1 (a)", "(a) 0.067 to 3 places", "correct", 1),
    ("1 (a)", "(a) 0.067 to 0.9", "unreadable", 0),
    ("1 (a)", "(a) one minus 0.067", "unreadable", 0),
    ("1 (a)", "(a) less than 0.067", "unreadable", 0),
    ("1 (a)", "(a) 0.067 squared", "unreadable", 0),
    ("1 (a)", "P(T) is 0.067", "correct", 1),
    ("1 (b)", "(b) 0.269 or 18/67", "rounded", 1),
    ("1 (c)", "(c) They cannot be independent", "correct", 1),
    ("2 (c)", "(c) 0 <= P(A and sunny) <= 0.3", "correct", 1),
    ("2 (c)", "(c) cannot be determined, it is between 0 and 0.3.", "correct", 1),
    ("2 (c)", "(c) cannot be determined, it is in [0.5, 0.9]", "wrong", 0),
    ("1 (a)", "(a)\nD: 0.018\nT: 0.049\nTotal = 0.067", "correct", 1),
    ("1 (a)", "(a) 0.5\nsorry, I mean 0.067", "correct", 1),
    ("1 (a)", "(a) 0.067 (total probability with 2 cases)", "correct", 1),
    ("1 (a)", "(a) D ~ B(1, 0.02), so P(T) = 0.067", "correct", 1),
    ("1 (b)", "(b) Using (a), 0.018/0.067 = 0.269", "rounded", 1),
    ("1 (b)", "(b) 0.018/0.067 ~ 0.27", "rounded", 1),
    ("1 (b)", "(b) 0.018/0.067, which is about 0.7", "wrong", 0),
    ("1 (c)", "(c) Independent? No.", "correct", 1),
    ("1 (c)", "(c) 0.02*0.067 = 0.00134\nP(D and T) = 0.018\nNot independent\nIf independent, equal", "correct", 1),
    ("2 (c)", "(c) 0 - 0.3", "correct", 1),
    ("1 (a)", "(a) 1 - P(not T or False) = 0.067", "correct", 1),
    ("2 (c)", "(c) at least 0 and at most 0.3", "correct", 1),
    ("5 (a)", "independent U, V\nno", "correct", 1),
    ("5 (a)", "U and V are independent.\nexclusive U, T", "missing", 0),
    ("4 (a)", "(a) B is a clear winner", "correct", 1),
    ("4 (a)", "(a) a or b", "wrong", 0),
    ("4 (b)", "(b) Pass: 0.2, Fail: 0.8", "correct", 1),
    ("4 (c)", "(c) not defined", "correct", 1),
    ("4 (c)", "(c) 0, it is not undefined", "wrong", 0),
    ("4 (d)", "(d) P(K) = 0.4", "correct", 1),
    ("4 (d)", "(d) P(K) = 0.45", "unreadable", 0),
    ("4 (e)", "(e) Yes, K is not determined by Z", "correct", 1),
    ("4 (e)", "(e) They are never independent", "wrong", 0),
    ("4 (e)", "(e) I do not think they are independent", "unreadable", 0),
    ("3 (a)", "0.8413 - 0.1587 = 0.6826", "rounded", 1),
    ("3 (a)", "(a) Φ(1) - Φ(-1) = 0.683", "rounded", 1),
]


@pytest.mark.parametrize(("title", "text", "verdict", "share"), ANSWERS)
def test_marks(key, tmp_path, title, text, verdict, share):
    (tmp_path / "s.txt").write_text(f"Name: Someone\nQ{title[0]}\n{text}\n", encoding="utf-8")
    (student,) = mark_all(key, [str(tmp_path)], Settings()).students
    mark = next(mark for part, mark in student.marks.items() if part.title == title)
    assert (mark.verdict, mark.share) == (verdict, share)


def graded(*words):
    status, output, errors = probcalc("grade", HOMEWORK / "key.prob", *words)
    assert (status, errors) == (0, "")
    return output


def test_the_example_class():
    book = json.loads(graded(HOMEWORK / "submissions", "--format", "json"))
    assert {each["name"]: each["score"] for each in book["submissions"]} == {"careful": 6, "hasty": 1, "unlucky": 2}
    assert "transposed (1)" in graded(HOMEWORK / "submissions")


def test_an_archive_keeps_students_apart_and_one_bad_file_costs_only_itself(tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("one_1_assignsubmission_file_/hw.txt", "problem screening\n(a) 0.107".encode("utf-16"))
        archive.writestr("two_2_assignsubmission_file_/hw.txt", bytes(range(256)))
        archive.writestr("=cmd.txt", "0" * 5_000_000)
        archive.writestr("__MACOSX/._hw.txt", "")
    rows = list(csv.DictReader(graded(tmp_path / "class.zip", "--format", "csv").splitlines()))
    found = [(row["name"][:5], row["score"], bool(row["unreadable"])) for row in rows]
    assert found == [("'=cmd", "0", True), ("one_1", "1", False), ("two_2", "0", True)]
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


def test_gradescope_hides_the_solutions_by_default():
    words = (HOMEWORK / "submissions/hasty.txt", "--format", "gradescope")
    assert json.loads(graded(*words))["score"] == 1
    assert "8/107" not in graded(*words) and "8/107" in graded(*words, "--solutions")


def test_each_page_is_about_one_student(tmp_path):
    graded(HOMEWORK / "submissions", "--format", "html", "-o", tmp_path / "feedback")
    page = (tmp_path / "feedback/hasty.html").read_text(encoding="utf-8")
    assert "hasty: 1 of 6" in page and "careful" not in page and "significant digits" in page


def test_a_key_that_contradicts_itself_marks_nobody(tmp_path):
    (tmp_path / "key.prob").write_text("P(A) = 0.2\n(a) P(not A) = ?\nP(A) = 0.3")
    status, output, errors = probcalc("grade", tmp_path / "key.prob", HOMEWORK / "submissions")
    assert (status, output) == (1, "") and "nobody is marked" in errors
