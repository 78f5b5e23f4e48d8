"""Pasting many lines gives what typing them one by one would."""

import random

import pytest

from probcalc.errors import InputError
from probcalc.model.results import Contradiction, Error, Notice
from probcalc.session import Settings
from probcalc.session.transcript import Transcript
from probcalc.syntax.source import Source


def entered(transcript, text):
    return [record.outcome for record in transcript.enter(Source(text)) if not isinstance(record.outcome, Notice)]


@pytest.mark.parametrize("seed", range(40))
def test_a_paste_stops_where_typing_would(seed):
    rng = random.Random(seed)

    def statement():
        a, b = rng.sample("ABCDEFG", 2)
        fact = f"P({a} {rng.choice(['and', 'or', '|'])} {b}) = 0.{rng.randint(1, 9)}"
        return rng.choices([fact, f"P({a} or not {a}) = ?", f"P({a} and) = 1"], [20, 3, 1])[0]

    lines = ["P(A or B or C or D or E or F or G) > 0"]
    lines += ["; ".join(statement() for _ in range(rng.randint(1, 2))) for _ in range(12)]
    typed, pasted, expected = Transcript(Settings(explain=False)), Transcript(Settings(explain=False)), []
    for line in lines:
        expected += entered(typed, line)
        if any(isinstance(outcome, Error | Contradiction) for outcome in expected):
            break
    assert list(map(type, entered(pasted, "\n".join(lines)))) == list(map(type, expected))
    assert pasted.entries == typed.entries and pasted.runner.solver.consistent()
    assert pasted.undo() and not pasted.entries


def test_a_clash_before_a_question_on_its_line_refuses_the_line():
    transcript = Transcript(Settings())
    (outcome,) = entered(transcript, "P(A) = 0.1; P(A) = 0.2; P(A) = ?")
    assert isinstance(outcome, Contradiction) and not transcript.entries


def test_a_refusal_skips_only_its_own_problem():
    transcript = Transcript(Settings())
    entered(transcript, "problem one\nP(A) = 0.1\nP(A) = 0.2\nP(B) = 0.3\nproblem two\nP(C) = 0.4")
    assert [entry.text for entry in transcript.entries] == ["problem one", "P(A) = 0.1", "problem two", "P(C) = 0.4"]


def test_a_fact_that_another_needs_is_not_forgotten():
    transcript = Transcript(Settings())
    entered(transcript, "population 10\nP(B) = 0.5\nN(A) = 3")
    with pytest.raises(InputError, match="fact 3 needs fact 1"):
        transcript.forget(1)
    assert len(transcript.facts) == 3
