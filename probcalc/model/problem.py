"""Everything that has been stated so far. It never changes, so undoing a line means keeping the old one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NamedTuple

from probcalc.model.data import Dataset
from probcalc.model.expressions import Expr, Term
from probcalc.model.facts import Fact, Network
from probcalc.model.variables import Variable

_EMPTY: Mapping[str, Any] = MappingProxyType({})


class NaiveBayes(NamedTuple):
    """What a later `Text contains "word"` needs in order to join a fitted model."""

    target: str
    texts: tuple[str, ...]
    smoothing: Fraction


class Problem(NamedTuple):
    name: str | None = None
    facts: tuple[Fact, ...] = ()
    variables: Mapping[str, Variable] = _EMPTY
    definitions: Mapping[str, Expr] = _EMPTY
    """Symbols, and what each `let` names."""
    constants: Mapping[str, Term] = _EMPTY
    """Symbols that a fact such as `n = 10` has fixed outright."""
    descriptions: Mapping[str, str] = _EMPTY
    population: Term | None = None
    tolerance: Fraction | None = None
    data: Dataset | None = None
    fitted: tuple[Fact, ...] = ()
    """The facts that stand for the data: its frequencies, or the model last fitted to it."""
    naive_bayes: NaiveBayes | None = None

    def with_facts(self, facts: Iterable[Fact]) -> Problem:
        return self._replace(facts=(*self.facts, *facts))

    @property
    def network(self) -> Network | None:
        return next((fact.claim for fact in reversed(self.facts) if isinstance(fact.claim, Network)), None)
