"""The polynomial engine, on z3. Its optimiser only proposes; the decision procedure nlsat certifies."""

import math
import time
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import z3

from probcalc import timelimit
from probcalc.errors import GaveUpError
from probcalc.model.expressions import Prob, Symbol
from probcalc.model.numbers import Exact, approximately
from probcalc.solving.graph import bits
from probcalc.solving.polynomial import HAPPENS, PIECEWISE, Atom, Constraint, Opaque, Polynomial, Ratio, exact_atom
from probcalc.solving.region import End, Point, Range
from probcalc.solving.worlds import Worlds

_BRACKET_DIGITS = 40
_BISECTIONS = 40
_NO_LIMIT = 3600.0
_FAR = [Fraction(10) ** power for power in (0, 1, 3, 9, 30)]


@lru_cache(maxsize=1000)
def _rational(value: Any) -> Any:
    return z3.RealVal(f"{value.numerator}/{value.denominator}")


def _exact(number: Any) -> Exact:
    if z3.is_rational_value(number) or z3.is_int_value(number):
        return Fraction(number.as_string())
    from probcalc.model import algebra

    return algebra.real_roots([Fraction(each.as_string()) for each in number.poly()])[number.index() - 1]


def _near(number: Any) -> Fraction:
    return Fraction((number.approx(30) if z3.is_algebraic_value(number) else number).as_string())


@cache
def _tactic(decider: str) -> Any:
    return z3.Then("simplify", "solve-eqs", decider)


def _milliseconds(seconds: float) -> int:
    return max(1, int(1000 * min(seconds, timelimit.remaining(), _NO_LIMIT)))


class NonlinearRegion:
    """`relaxed` means that some function, such as exp, is only bracketed: what is ruled out here is truly ruled out,
    but what is allowed may not be."""

    def __init__(self, worlds: Worlds, constraints: Sequence[Constraint], unknowns: Iterable[Atom]) -> None:
        self.relaxed = False
        self._worlds = worlds
        self._reals: list[Any] = []
        self._facts: list[Any] = []
        self._atoms: dict[Atom, Any] = {}
        probabilities = [unknown for unknown in unknowns if isinstance(unknown, Prob)]
        self._regions = worlds.regions(worlds.mask(each.event) for each in probabilities) if probabilities else []
        self._masses = [self._real(nonnegative=True) for _ in self._regions]
        if probabilities:
            self._facts += [self._mass(whole) == 1 for whole in worlds.wholes]
            self._facts += [self._mass(one) == self._mass(other) for one, other in worlds.agreements]
        for polynomial, sign in constraints:
            value = self._polynomial(polynomial)
            self._facts.append({"=": value == 0, ">=": value >= 0, "!=": value != 0, HAPPENS: value > 0}[sign])

    def _real(self, nonnegative: bool = False) -> Any:
        real = z3.Real(f"x{len(self._reals)}")
        self._reals.append(real)
        if nonnegative:
            self._facts.append(real >= 0)
        return real

    def _mass(self, mask: int) -> Any:
        inside = [
            mass for mass, region in zip(self._masses, self._regions, strict=True) if mask >> next(bits(region)) & 1
        ]
        return z3.Sum(inside) if inside else z3.RealVal(0)

    def _polynomial(self, polynomial: Polynomial) -> Any:
        terms = []
        for monomial, coefficient in polynomial.terms.items():
            factors = [self._atom(atom) for atom, exponent in sorted(monomial, key=repr) for _ in range(exponent)]
            factors += [_rational(coefficient)] * (coefficient != 1 or not factors)
            terms.append(z3.Product(factors) if len(factors) > 1 else factors[0])
        return z3.Sum(terms) if terms else z3.RealVal(0)

    def _atom(self, atom: Atom) -> Any:
        if atom not in self._atoms:
            if isinstance(atom, Prob):
                self._atoms[atom] = self._mass(self._worlds.mask(atom.event))
            elif isinstance(atom, Opaque):
                self._atoms[atom] = self._function(atom)
            else:
                self._atoms[atom] = self._real(nonnegative=not isinstance(atom, Symbol))
        return self._atoms[atom]

    def _function(self, atom: Opaque) -> Any:
        real = self._real()
        exponent = (
            Fraction(1, 2) if atom.operator == "sqrt" else atom.arguments[1].constant if atom.operator == "^" else None
        )
        if atom.operator == "/":
            top, bottom = map(self._polynomial, atom.arguments)
            self._facts.append(real * bottom == top)
        elif atom.operator in PIECEWISE:
            parts = list(map(self._polynomial, atom.arguments))
            parts += [-parts[0]] if atom.operator == "abs" else []
            self._facts += [real <= part if atom.operator == "min" else real >= part for part in parts]
            self._facts.append(z3.Or([real == part for part in parts]))
        elif exponent is not None and max(abs(exponent.numerator), exponent.denominator) <= 100:
            above = z3.Product([self._polynomial(atom.arguments[0])] * abs(exponent.numerator))
            raised = z3.Product([real] * exponent.denominator)
            self._facts += [real >= 0, raised == above if exponent > 0 else raised * above == 1]
        elif not atom.unknowns:
            self.relaxed = True
            near = approximately(exact_atom(atom), _BRACKET_DIGITS + 10)
            margin = abs(near) / 10**_BRACKET_DIGITS
            self._facts += [real >= _rational(near - margin), real <= _rational(near + margin)]
        else:
            self.relaxed = True
            argument = self._polynomial(atom.arguments[0])
            shapes = {
                "exp": [real > 0, (real > 1) == (argument > 0), (real < 1) == (argument < 0)],
                "erf": [real > -1, real < 1, (real > 0) == (argument > 0), (real < 0) == (argument < 0)],
                "log": [(real > 0) == (argument > 1), (real < 0) == (argument < 1)],
                "^": [z3.Implies(argument >= 0, real >= 0)],
            }
            self._facts += shapes.get(atom.operator, [])
        return real

    def _solve(self, formulas: list[Any], seconds: float = math.inf, tactic: str = "qfnra-nlsat") -> Any:
        """A model, or None if there is none. Raises GaveUpError if z3 cannot tell in time."""
        solver = _tactic(tactic).solver()
        solver.set(timeout=_milliseconds(seconds))
        solver.add(formulas)
        verdict = solver.check()
        if verdict == z3.unknown:
            if "keyboard" in solver.reason_unknown():
                raise KeyboardInterrupt
            raise GaveUpError("the polynomial equations were too hard to settle in the time allowed")
        return solver.model() if verdict == z3.sat else None

    def _model(self, *extra: Any, seconds: float = math.inf) -> Any:
        return self._solve([*self._facts, *extra], seconds)

    def allows(self, seconds: float = math.inf) -> bool:
        return self._model(seconds=seconds) is not None

    def point(self, unknowns: Iterable[Atom]) -> Point | None:
        values = {unknown: self._atom(unknown) for unknown in unknowns}
        model = self._model()
        if model is None:
            return None
        # Steer each unknown to a round number while that stays possible: examples are for people.
        chosen: list[Any] = []
        deadline = time.monotonic() + min(1.0, timelimit.remaining() / 4)
        try:
            for real in list(self._reals):
                for guess in (Fraction(1, 2), Fraction(1, 4), Fraction(0), Fraction(1, 10)):
                    if better := self._model(*chosen, real == _rational(guess), seconds=deadline - time.monotonic()):
                        model, chosen = better, [*chosen, real == _rational(guess)]
                        break
        except GaveUpError:
            pass
        return {unknown: _exact(model.eval(value, True)) for unknown, value in values.items()}

    def _question(self, ratio: Ratio) -> Any:
        value = self._real()
        top, bottom = self._polynomial(ratio.top), self._polynomial(ratio.bottom)
        self._facts += [value * bottom == top, bottom != 0]
        return value

    def values(self, ratio: Ratio, most: int, seconds: float = math.inf) -> list[Exact] | None:
        """All the values that the ratio takes; None if there are more than `most`."""
        value = self._question(ratio)
        found: list[Any] = []
        while (model := self._model(*(value != each for each in found), seconds=seconds)) is not None:
            if len(found) == most:
                return None
            found.append(model.eval(value, True))
        return [_exact(each) for each in sorted(found, key=_near)]

    def bounds(self, ratio: Ratio, seconds: float) -> Range:
        value = self._question(ratio)
        deadline = time.monotonic() + min(seconds, _NO_LIMIT)
        lower = self._supremum(-value, (deadline - time.monotonic()) / 2).negated()
        return Range(lower, self._supremum(value, deadline - time.monotonic()), gaps=True)

    def _supremum(self, value: Any, seconds: float) -> End:
        deadline = time.monotonic() + seconds
        valid = End(None, True, tight=False)
        try:
            for proposal in self._proposals(value, deadline):
                left = deadline - time.monotonic()
                if proposal is None:
                    if not self.relaxed and self._approaches(value, None, left):
                        return End(None, True)
                elif self._model(value > proposal, seconds=left) is None:
                    valid = End(_exact(proposal), False, tight=False)
                    attained = self._model(value == proposal, seconds=deadline - time.monotonic()) is not None
                    valid = valid._replace(open=not attained)
                    if attained or self._approaches(value, proposal, (deadline - time.monotonic()) / 4):
                        return valid._replace(tight=not self.relaxed)
        except GaveUpError:
            pass
        return valid

    def _proposals(self, value: Any, deadline: float) -> Iterable[Any]:
        """Guesses at the supremum (None for no limit): the optimiser's, then ever closer round numbers above it."""
        optimiser = z3.Optimize()
        optimiser.set(timeout=_milliseconds((deadline - time.monotonic()) / 3))
        optimiser.add(self._facts)
        objective = optimiser.maximize(value)
        if optimiser.check() == z3.sat:
            infinite, finite, _ = objective.upper_values()
            yield None if _near(infinite) else finite if z3.is_algebraic_value(finite) else _rational(_near(finite))

        def beaten(bound: Fraction) -> Any:
            return self._model(value > _rational(bound), seconds=deadline - time.monotonic())

        low = _near(self._model(seconds=deadline - time.monotonic()).eval(value, True)) - 1
        high = next((bound for bound in _FAR if not beaten(bound)), None)
        yield high and _rational(high)
        for _ in range(_BISECTIONS if high else 0):
            assert high is not None
            guess = _simplest_between(low + (high - low) / 8, high - (high - low) / 8)
            if beaten(guess):
                low = guess
            else:
                high = guess
                yield _rational(high)

    def _approaches(self, value: Any, limit: Any, seconds: float) -> bool:
        """Whether it is proved that no smaller number bounds the value."""
        if limit is not None and z3.is_rational_value(limit):
            if self._model(value > limit - _rational(Fraction(1, 10**12)), seconds=seconds) is None:
                return False
        bound = z3.Real("bound")
        holds = z3.ForAll(self._reals, z3.Implies(z3.And(self._facts), value <= bound))
        try:
            return self._solve([holds, *([] if limit is None else [bound < limit])], seconds, "nlqsat") is None
        except GaveUpError:
            return False


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    if low <= 0 <= high:
        return Fraction(0)
    whole = math.floor(low)
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low) if low > 0 else math.floor(high))
    return whole + 1 / _simplest_between(1 / (high - whole), 1 / (low - whole))
