"""BIF and data files, as they are really written."""

import re
from collections import Counter
from fractions import Fraction

import openpyxl
import oracle
import pytest
from support import one, rng_for, run, seeds

BNLEARN = """network unknown { }
variable Rain { type discrete [ 2 ] { yes, no }; }
variable Age { type discrete [ 3 ] { <5, 12+, Asy/Patch }; }
probability ( Rain ) { table 0.2, 0.8; }
probability ( Age | Rain ) { (no) 0.5, 0.25, 0.25; (yes) 0.1, 0.2, 0.7; }
"""
DIALECTS = {
    "bnlearn": BNLEARN,
    "javabayes": """// a comment
        network "N" { property "x = {1; 2}"; }
        variable "Rain" { /* two values */ type discrete[2] { "yes" "no" }; property "position = (1, 2)"; }
        variable "Age" { type discrete[3] { "<5" "12+" "Asy/Patch" }; }
        probability ( "Rain" ) { table 2e-1 .8 ; }
        probability ( "Age" "Rain" ) { table 0.1 0.5 0.2 0.25 0.7 0.25 ; }""",
    "default": BNLEARN.replace("(no)", "default").replace("table", "default").replace("\n", "\r\n"),
}


def with_file(tmp_path, name, content, script):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return run(script, tmp_path / "script.prob")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_bif_dialects(tmp_path, dialect):
    (record,) = with_file(tmp_path, "n.bif", DIALECTS[dialect], 'load "n.bif"\nP(Rain | Age = "Asy/Patch")')
    assert record["exact"] == "7/17"


@pytest.mark.parametrize(
    ("old", "new"), [("0.7;", "0.6;"), ("(no) 0.5, 0.25, 0.25;", ""), ("0.1, 0.2", "-0.1, 0.4"), ("(no)", "(maybe)")]
)
def test_a_bad_table_names_its_variable(tmp_path, old, new):
    (record,) = with_file(tmp_path, "n.bif", BNLEARN.replace(old, new), 'load "n.bif"')
    assert "Age" in record["message"] and "line 5" in record["message"]


def test_a_rounded_row_is_rescaled(tmp_path):
    (record,) = with_file(tmp_path, "n.bif", BNLEARN.replace("0.2, 0.8", "0.3333, 0.6666"), 'load "n.bif"\nP(Rain)')
    assert record["exact"] == "1/3"


@pytest.mark.parametrize("seed", seeds(8))
def test_what_is_saved_loads_to_the_same_answers(tmp_path, seed):
    rng = rng_for(f"bif{seed}")
    domains, parents, tables, joint = oracle.random_network(rng, 4)
    script = [
        *oracle.declarations(domains),
        oracle.network_line(parents),
        *oracle.table_facts(parents, tables),
        'save "n.bif"',
    ]
    assert run("\n".join(script), tmp_path / "script.prob") == []
    event = oracle.random_event(rng, domains)
    assert Fraction(one(f'load "n.bif"\n{oracle.written(event)}', tmp_path / "s.prob")["exact"]) == oracle.probability(
        joint, event
    )


def test_what_is_saved_keeps_to_plain_bif_and_loses_nothing(tmp_path):
    data = "Age,Risk\n<5,very high\n>5,very_high\n5-12,table\n<5,a;b}\n<5,very high\n>5,très\n"
    script = 'data "d.csv"\nfit network Age -> Risk\nsave "n.bif"'
    assert with_file(tmp_path, "d.csv", data, script) == []
    bare = re.sub("//.*", "", (tmp_path / "n.bif").read_text(encoding="utf-8"))
    assert re.fullmatch(r"[\w\s.,;|(){}\[\]]+", bare, re.ASCII) and "property" not in bare
    assert one('load "n.bif"\nP(Risk = "very high" | Age = "<5")', tmp_path / "s.prob")["exact"] == "2/3"


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (record,) = with_file(tmp_path, "n.bif", BNLEARN, 'network A -> B; P(A) = 1/2\nsave "n.bif"')
    assert (
        "P(B | A)" in record["message"]
        and (tmp_path / "n.bif").read_text() == BNLEARN
        and len(list(tmp_path.iterdir())) == 1
    )


def test_a_loop_of_loads(tmp_path):
    (tmp_path / "script.prob").write_text('load "b.prob"')
    assert "loop" in with_file(tmp_path, "b.prob", 'load "script.prob"', 'load "b.prob"')[0]["message"]


CLEAN = "Sky,Wind speed,Play\nsunny,1.5,yes\nsunny,2.5,no\nrainy,2.5,no\nsunny,2.5,no\n"
AS_SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs, in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "a title and empty rows": "Weather,,\n\n" + CLEAN.replace("\n", "\r\n,,\r\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces and case": CLEAN.replace("sunny,1", " SUNNY , 1").replace("no", "No", 1),
    "capitals and a full stop": CLEAN.upper().replace("SUNNY,1", "SUNNY.,1"),
    "a full stop after the last no": CLEAN.rstrip() + ".",
    "a no in italic letters": CLEAN.replace("no", "𝑛𝑜", 1),
    "row numbers": "".join(f"{index or ''},{line}\n" for index, line in enumerate(CLEAN.splitlines())),
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
}
QUESTION = "P(Play | Sky = sunny and Wind_speed < 3)"


@pytest.mark.parametrize("form", AS_SAVED)
def test_data_as_saved(tmp_path, form):
    assert with_file(tmp_path, "d.csv", AS_SAVED[form], f'data "d.csv"\n{QUESTION}')[0]["exact"] == "1/3"


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Weather"],
        [],
        ["Sky", "Wind speed", "Play"],
        ["sunny", 1.5, True],
        ["sunny", 2, False],
        ["sunny", 2.0],
    ]:
        book.active.append(row)
    book.save(tmp_path / "d.xlsx")
    assert one(f'data "d.xlsx"\n{QUESTION}', tmp_path / "s.prob")["exact"] == "1/2"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("G,X\nAa,1\nAA,2\n", "with exact case"),
        ("A,B\n1,2\n3\n", "row 3"),
        ("A;B\n1,234;x\n", "thousands"),
        ("A,A\n1,2\n", "two columns"),
        ("A,B\nx,1\ny,2\nTotal,3\n", "totals"),
    ],
)
def test_what_is_ambiguous_names_its_cause(tmp_path, content, words):
    assert words in with_file(tmp_path, "d.csv", content, 'data "d.csv"')[0]["message"]


@pytest.mark.parametrize("seed", seeds(8))
def test_naive_bayes_against_counting(tmp_path, seed):
    rng = rng_for(f"bayes{seed}")
    width = 400 if seed == 0 else 3
    rows = [
        [*rng.choices(["u", "v", "w"], k=width), rng.choice(["one", "two"])]
        for _ in range(20 if seed % 2 == 0 else 200)
    ]
    scores = {}
    for label, size in Counter(row[-1] for row in rows).items():
        scores[label] = Fraction(size, len(rows))
        for at in range(width):
            count = sum(row[at] == rows[0][at] and row[-1] == label for row in rows)
            scores[label] *= Fraction(count + 1, size + len({row[at] for row in rows}))
    content = "\n".join(map(",".join, [[*(f"F{at}" for at in range(width)), "Class"], *rows]))
    evidence = ", ".join(f"F{at} = {rows[0][at]}" for at in range(width))
    (record,) = with_file(
        tmp_path, "d.csv", content, f'data "d.csv"\nfit naive bayes Class with smoothing 1\nP(one | {evidence})'
    )
    assert Fraction(record["exact"]) == scores["one"] / sum(scores.values())


def test_numbers_beyond_floats_in_data(tmp_path):
    (record,) = with_file(tmp_path, "d.csv", "Size\n1e999\n2\n1e-999\n", 'data "d.csv"\nP(Size > 1)')
    assert record["exact"] == "2/3"
