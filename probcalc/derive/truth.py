"""Yes/no questions: the verdict, the reason in numbers, and an example of each side where it depends."""

import math
from collections.abc import Sequence
from fractions import Fraction

from probcalc.derive.equations import region_event
from probcalc.derive.explain import derive
from probcalc.derive.letters import as_ratio, unused_letters, written
from probcalc.errors import GaveUpError
from probcalc.model import expressions as ex
from probcalc.model.exact import tidy
from probcalc.model.expressions import OPPOSITE, Prob, Term
from probcalc.model.facts import Claim, Independence, Network, Relation, write_claim
from probcalc.model.notation import Notation, range_phrase, series
from probcalc.model.numbers import Exact
from probcalc.model.results import Example, Step, Steps, Truth, Undefined
from probcalc.solving.polynomial import Polynomial
from probcalc.solving.region import Range
from probcalc.solving.relations import relations_of
from probcalc.solving.solver import Solver
from probcalc.solving.worlds import assignments

_MOST_WORLDS = 16


def _denied(relation: Relation) -> Relation:
    return Relation(OPPOSITE[relation.sign], relation.left, relation.right)


def whether(solver: Solver, claims: Sequence[Claim], write: Notation, explained: bool = True) -> Truth | Undefined:
    question = " and ".join(write_claim(claim, write) for claim in claims)
    if (
        len(claims) == 1
        and isinstance(claims[0], Independence)
        and (shape := _by_shape(solver, claims[0], question, write))
    ):
        return shape
    relations = [relation for claim in claims for relation in relations_of(claim, solver.problem.variables)]
    sides = ex.add(side for relation in relations if not relation.vacuous for side in (relation.left, relation.right))
    if not solver.is_defined(sides):
        return Undefined(question, why_undefined(solver, sides, write))
    defined = (
        [Relation("=", sides, sides)]
        if len(relations) > 1 and any(each.conditional for each in ex.measures(sides))
        else []
    )
    failing = next((relation for relation in relations if solver.possible([_denied(relation), *defined])), None)
    if failing is None or not solver.possible(relations):
        holds = "no" if failing else "yes"
        items = [
            item
            for claim in claims
            if isinstance(claim, Independence)
            for item in claim.items
            if isinstance(item, ex.Random)
        ]
        if not failing and (
            vague := next(
                (item.variable for item in items if not solver.problem.variables[item.variable].is_finite), None
            )
        ):
            raise GaveUpError(
                f"that depends on values of {vague} that no fact names; declare them all, or ask about events"
            )
        if not explained:
            return Truth(question, holds, "")
        decisive = next((each for each in relations if not solver.possible([each])), failing) if failing else None
        reason, steps = _reason(solver, [decisive] if decisive else relations, holds, write)
        return Truth(question, holds, " ".join(filter(None, [reason, _path(solver, claims[0], holds)])), steps)
    cases = ((True, relations), (False, [_denied(failing), *defined])) if explained else ()
    examples = tuple(filter(None, (_example(solver, holds, wanted, failing, write) for holds, wanted in cases)))
    return Truth(question, "depends", _path(solver, claims[0], "depends") or "The facts allow both.", examples=examples)


def why_undefined(solver: Solver, term: Term, write: Notation) -> str:
    for each in ex.measures(term):
        if each.conditional and not solver.is_defined(each):
            if not solver.given(()).is_defined(each):
                return f"Its condition, {write(each.given)}, is impossible, so there is nothing to divide by."
            if solver.problem.data and not solver.problem.network:
                return f"No row of the data has {write(each.given)}, so there is nothing to divide by."
            return f"The facts give {write(Prob(each.given))} = 0, so there is nothing to divide by."
    divisor = next((each for each in _divisors(term) if solver.value(each) == 0), None)
    return (
        f"It divides by {write(divisor)}, which the facts make 0."
        if divisor
        else "No distribution that fits the facts makes all its parts defined."
    )


def _divisors(term: ex.Expr) -> list[Term]:
    own = [term.arguments[1]] if isinstance(term, ex.Operation) and term.operator == "/" else []
    return own + [each for part in term.parts if isinstance(part, Term) for each in _divisors(part)]


def _by_shape(solver: Solver, claim: Independence, question: str, write: Notation) -> Truth | None:
    """What the arrows, or the statements of independence, settle without any numbers."""
    names = ex.variables_of([*claim.items, *claim.across])
    if structure := solver.system(names).factoring.ensures(claim):
        why = (
            "they depend on separate experiments"
            if structure.cases
            else "it follows from what is stated to be independent"
        )
        reason = _path(solver, claim, "yes") or f"Whatever the numbers are, {why}."
        return Truth(question, "yes", reason)
    facts = solver.facts_about(names)
    only_arrows = len(facts) == 1 and isinstance(facts[0].claim, Network) and not facts[0].claim.tables
    whole = all(isinstance(each, ex.Is | ex.Random) for each in (*claim.items, *claim.across)) and len(names) == len(
        claim.items + claim.across
    )
    whole = (
        whole and all(len(solver.problem.variables[name].values) > 1 for name in facts[0].names)
        if only_arrows
        else False
    )
    if whole and claim.where == ex.TRUE and (reason := _path(solver, claim, "depends")):
        from probcalc.derive.paths import network_examples

        return Truth(question, "depends", reason, examples=network_examples(solver, claim, write))
    return None


def _path(solver: Solver, claim: Claim, holds: str) -> str:
    if not isinstance(claim, Independence) or solver.problem.network is None:
        return ""
    from probcalc.derive.paths import describe_paths

    return describe_paths(solver.problem.network.parents, claim, holds)


def _reason(solver: Solver, relations: list[Relation], holds: str, write: Notation) -> tuple[str, Steps]:
    if not relations:
        return "It holds trivially: one of them has only one outcome.", ()
    relation = relations[0]
    more = f" The other {len(relations) - 1} equation{'s hold' if len(relations) > 2 else ' holds'} too." * (
        len(relations) > 1
    )
    sides = [side for side in (relation.left, relation.right) if side.constant is None]
    values = [solver.value(side) for side in sides]
    if sides and all(value is not None for value in values):
        found = [
            f"{write(side)} {write.answer(tidy(value))}"
            for side, value in zip(sides, values, strict=True)
            if write(side) != write.value(value)
        ]
        steps = (
            derive(
                solver, [(side, (value,)) for side, value in zip(sides, values, strict=True) if side.measured], write
            )
            if any(side.measured for side in sides)
            else ()
        )
        if len(found) == 2:
            return f"{found[0]}, {'but' if holds == 'no' else 'and'} {found[1]}.{more}", steps
        if found:
            bound = relation.right if sides[0] is relation.left else relation.left
            sign = relation.sign if sides[0] is relation.left else relation.sign.translate(str.maketrans("<>", "><"))
            words = {
                "=": "",
                "!=": "different from ",
                "<": "below ",
                "<=": "at most ",
                ">": "above ",
                ">=": "at least ",
            }[sign]
            comparison = f", which is {'not ' * (holds == 'no')}{words}{write(bound)}" if words or holds == "no" else ""
            return f"{found[0]}{comparison}.{more}", steps
    if not sides:
        return f"{write_claim(relation, write)} is {'true' if holds == 'yes' else 'false'}.", ()
    steps = _as_law(solver, relation, holds, write)
    term = sides[0] if len(sides) == 1 else ex.subtract(relation.left, relation.right)
    found_range = solver.answer(term)
    where = "that fits the facts" if solver.facts_about((*term.variables, *term.symbols)) else "where it is defined"
    if isinstance(found_range, Range):
        return (
            f"In every distribution {where}, {write(term)} is "
            f"{range_phrase(found_range.lower[:2], found_range.upper[:2], write)}.{more}",
            steps,
        )
    if relation.sign == "=" and holds == "yes":
        return f"The two sides are equal in every distribution {where}.{more}", steps
    return (
        f"{write_claim(relation if holds == 'yes' else _denied(relation), write)} in every distribution {where}.{more}",
        steps,
    )


def _as_law(solver: Solver, relation: Relation, holds: str, write: Notation) -> Steps:
    """Both sides in terms of the regions of the Venn diagram, where the claim can be read off."""
    difference = ex.subtract(relation.left, relation.right)
    names, system = difference.variables, solver.system(difference.variables)
    size = math.prod(len(solver.problem.variables[name].values) for name in names)
    if system.nonlinear:
        return (Step("solve", relation.left, relation.right, None),) * (relation.sign == "=" and holds == "yes")
    if (
        solver.facts_about(names)
        or not names
        or size > 8
        or not all(isinstance(each, Prob) for each in ex.measures(difference))
    ):
        return (
            derive(solver, [(difference, (Fraction(0),))], write)
            if relation.sign == "=" and holds == "yes" and difference.measured
            else ()
        )
    worlds = assignments(names, solver.problem.variables, ())
    letters = dict(zip(worlds, unused_letters(solver.problem, len(worlds)), strict=False))

    def mass(event: ex.Event) -> Term:
        return ex.add(letter for world, letter in letters.items() if event.at(dict(zip(names, world, strict=True))))

    def in_regions(part: Term) -> Term | None:
        if not isinstance(part, Prob):
            return None
        return (
            ex.divide(mass(ex.all_of([part.event, part.given])), mass(part.given))
            if part.conditional
            else mass(part.event)
        )

    left, right = (ex.substitute(side, in_regions) for side in (relation.left, relation.right))
    lines = ["Name the regions of the Venn diagram. None is negative, and they add up to 1:"]
    lines += [f"{letter.name} = {write(Prob(region_event(system, names, world)))}" for world, letter in letters.items()]
    lines += [f"The left side is {write(left)}.", f"The right side is {write(right)}."]
    gap = as_ratio(ex.subtract(left, right))
    *others, last = letters.values()
    rest = gap.top.replace({last: -Polynomial.sum(map(Polynomial.atom, others)) + 1})
    if not rest:
        return (
            Step(
                "axiom",
                relation.left,
                relation.right,
                None,
                before=tuple(lines),
                after=("The two sides simplify to the same thing.",),
            ),
        )
    top = min((gap.top, rest), key=lambda each: len(each.terms))
    shown = written(top) if gap.bottom.constant == 1 else ex.divide(written(top), written(gap.bottom))
    return (Step("axiom", difference, None, None, summary=f"is {write(shown)}", before=tuple(lines)),)


def _example(solver: Solver, holds: bool, wanted: list[Relation], shown: Relation, write: Notation) -> Example | None:
    variables = solver.problem.variables
    own = ex.variables_of(
        [shown.left, shown.right, *(side for each in wanted[:20] for side in (each.left, each.right))]
    )
    symbols = tuple(dict.fromkeys(shown.left.symbols + shown.right.symbols))
    system = solver.system((*own, *symbols))
    related = tuple(
        dict.fromkeys(
            [*own, *(name for fact in solver.facts_about((*own, *symbols)) for name in fact.names if name in variables)]
        )
    )
    cells: list[Term] = []
    for names in (related, own):
        if not cells and names and math.prod(len(variables[name].values) for name in names[:20]) <= _MOST_WORLDS:
            cells = [
                Prob(region_event(system, names, world))
                for world in assignments(names, variables, system.factoring.certainties)
            ]
    cells += map(ex.Symbol, symbols)
    sides = [side for side in (shown.left, shown.right) if side.constant is None]
    try:
        values = solver.example(wanted, [*cells, *sides])
    except GaveUpError:
        return None
    if values is None:
        return None
    found: dict[Term, Exact] = {
        term: tidy(value) for term, value in zip([*cells, *sides], values, strict=True) if value is not None
    }
    remark = series(f"{write(side)} = {write.value(found[side])}" for side in sides if side in found)
    return Example(holds, {write(cell): found[cell] for cell in cells if cell in found}, remark)
