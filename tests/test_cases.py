"""Runs the scripts in cases/, whose lines end in the right result.

#=> 9/13 by total, bayes in 3    that value, using those rules, in at most 3 steps
#=> ~0.207902                    that decimal
#=> [0, 1/2)                     tight bounds
#=> one of 1/3; 1/2              finitely many values
#=> {a: 1/4; b: 3/4}             a distribution
#=> best a, b                    the most likely values
#=> yes | no | depends | undefined | skipped
#=> contradiction                with just the lines marked "# clashes", if any are
#=> wrong transposed             a check's verdict, then a mistake, "none" or "link N"
#=> error WORD                   an error whose message has that word
"""

import re

import pytest
from support import ROOT, equal, run

SCRIPTS = sorted((ROOT / "tests" / "cases").rglob("*.prob"))


def expect(mark, record, clashes):
    word, _, rest = mark.partition(" ")
    if mark in ("yes", "no", "depends"):
        assert record["holds"] == mark
    elif mark == "undefined":
        assert record["kind"] == mark
    elif mark == "contradiction":
        assert (
            set(record["conflict"]) == {*clashes, record["line"]} if clashes else record["line"] in record["conflict"]
        )
    elif word == "error":
        assert record["kind"] == "error" and rest.lower() in record["message"].lower()
    elif word == "best":
        assert sorted(record["values"]) == sorted(rest.split(", "))
    elif word in ("correct", "rounded", "close", "undetermined", "wrong"):
        assert record["verdict"] == word
        assert rest in ("", f"link {record['link']}", record["mistake"] or "none")
    elif word == "one":
        assert all(equal(*pair) for pair in zip(record["exact"], rest[3:].split("; "), strict=True))
    elif mark[0] == "{":
        wanted = dict(item.split(": ") for item in mark[1:-1].split("; "))
        assert record["exact"].keys() == wanted.keys() and all(
            equal(record["exact"][key], wanted[key]) for key in wanted
        )
    elif mark[0] == "~":
        assert record["decimal"] == pytest.approx(float(mark[1:]), abs=10 ** -len(mark.partition(".")[2]))
    elif ends := re.fullmatch(r"([\[(])(.+), (.+)([\])])", mark):
        assert record["tight"] and equal(record["lower"], ends[2]) and equal(record["upper"], ends[3])
        assert (record["lower_open"], record["upper_open"]) == (ends[1] == "(", ends[4] == ")")
    else:
        value, rules, most = re.fullmatch(r"(.*?)(?: by ([a-z, -]+?))?(?: in (\d+))?", mark).groups()
        used = [step["rule"] for step in record["steps"] if step["rule"] != "given"]
        assert equal(record["exact"], value) and equal(record["steps"][-1]["exact"], value)
        assert set(rules.split(", ") if rules else ()) <= set(used) and len(used) <= int(most or len(used))


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_marks_hold(path):
    text = path.read_text(encoding="utf-8")
    records = {record["line"]: record for record in run(text, path)}
    clashes = []
    for number, line in enumerate(text.splitlines(), 1):
        clashes = [] if line.startswith("problem ") else clashes + [number] * line.endswith("# clashes")
        mark = line.partition("#=>")[2].strip()
        try:
            if mark in ("", "skipped"):
                assert number not in records
            else:
                expect(mark, records[number], clashes)
        except (AssertionError, KeyError):
            pytest.fail(f"line {number}: {line}\ngot {records.get(number)}")


def test_most_textbook_questions_need_only_named_rules():
    text = (ROOT / "tests/cases/rules/textbook.prob").read_text(encoding="utf-8")
    named = [all(step["rule"] != "solve" for step in each["steps"]) for each in run(text) if each["kind"] == "value"]
    assert sum(named) >= 0.9 * len(named)
