"""Our own working passes `check`; with one thing changed, it fails at that link."""

from fractions import Fraction

import oracle
import pytest
from support import one, rng_for, run, seeds

from probcalc.model import expressions as ex
from probcalc.model.notation import plain
from probcalc.session import Runner
from probcalc.syntax.source import Source


def worked_steps(seed):
    """A script, and each step of an answer's working as the chain: left = formula = numbers = value."""
    rng = rng_for(seed)
    domains = dict.fromkeys("ABC"[: rng.randint(2, 3)], (True, False))
    joint = oracle.random_joint(rng, domains, zeros=0)
    names = list(domains)
    givens = [
        (oracle.is_value(name, True), oracle.all_of([oracle.is_value(*pair) for pair in world.items()]))
        for index, name in enumerate(names)
        for world in oracle.worlds({earlier: domains[earlier] for earlier in names[:index]})
    ]
    script = "\n".join(f"{oracle.written(*each)} = {oracle.probability(joint, *each)}" for each in givens)
    (record,) = Runner().run(
        Source(f"{script}\nP(A | {rng.choice(['', 'not '])}{rng.choice([' and ', ' or ']).join(names[1:])})")
    )
    return rng, script, [(step.left, step.right, step.links[0], ex.Number(step.value)) for step in record.outcome.steps]


def checked(script, chain):
    return one(f"{script}\ncheck {' = '.join(map(plain, chain))}")


def with_one_changed(rng, term, kind, change):
    places = [part for part in walk(term) if isinstance(part, kind)]
    return rebuilt(term, rng.choice(places), change)


def walk(term):
    return [term, *(part for argument in getattr(term, "arguments", ()) for part in walk(argument))]


def rebuilt(term, target, change):
    if term is target:
        return change(term)
    return (
        ex.Operation(term.operator, *(rebuilt(each, target, change) for each in term.arguments))
        if isinstance(term, ex.Operation)
        else term
    )


@pytest.mark.parametrize("seed", seeds(20))
def test_working_passes_and_a_changed_link_fails(seed):
    rng, script, chains = worked_steps(seed)
    for left, formula, numbers, value in chains:
        assert checked(script, [left, formula, numbers, value])["verdict"] == "correct"
        wrong_rule = with_one_changed(rng, formula, ex.Prob, lambda part: ex.add([part, ex.Prob(ex.Is("A", True))]))
        wrong_number = with_one_changed(rng, numbers, ex.Number, lambda part: ex.Number(part.value + Fraction(1, 7)))
        changed = [
            [left, wrong_rule, numbers, value],
            [left, formula, wrong_number, value],
            [left, formula, numbers, ex.Number(value.value * 2)],
        ]
        assert [checked(script, chain)["link"] for chain in changed] == [1, 2, 3]


SCREENING = "P(H) = 0.01; P(D | H) = 0.8; P(D | not H) = 0.096\n"


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("P(H | D) = P(D | H) P(D) / P(H)", "rule is misapplied"),
        ("P(D) = P(D | H) P(H) + P(D | not H) P(not H) = (0.8)(0.1) + (0.096)(0.99)", "P(H) = 0.01, not 0.1"),
        ("P(D) = (0.8)(0.01) + (0.096)(0.99) = 0.2", "arithmetic"),
        ("P(H | D) = 0.8", "0.8 is P(D | H); the question asks for P(H | D)."),
    ],
)
def test_the_fault_is_named(claim, words):
    assert words in one(f"{SCREENING}check {claim}")["message"]


def test_a_rounded_number_may_be_carried_on():
    chains = ["0.008/0.103 = 0.0777", "0.008/0.103 = 0.0776", "0.008/0.10 = 0.08", "0.008/0.1 = 0.08"]
    records = run(SCREENING + "\n".join(f"check P(H | D) = {chain}" for chain in chains))
    assert [record["verdict"] for record in records] == ["rounded", "rounded", "rounded", "wrong"]


def test_tolerances_do_not_add_up():
    assert one("P(A) = 0.5; tolerance 1%\ncheck P(A) = 0.504 = 0.508 = 0.512")["verdict"] == "wrong"


def test_the_number_may_come_first():
    assert [each["verdict"] for each in run("P(A) = 1/3; check 0.33 = P(A); check 0.5 = P(A)")] == ["rounded", "wrong"]
