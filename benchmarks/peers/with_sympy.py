"""The restaurant problem, or four dice, in sympy.stats."""

import sys

from sympy import Eq, Rational
from sympy.stats import Bernoulli, Die, P

if sys.argv[1] == "restaurant":
    bad = Bernoulli("bad", Rational(1, 2))
    if_bad, if_good = Bernoulli("if_bad", Rational(3, 4)), Bernoulli("if_good", Rational(1, 3))
    print([float(P(Eq(bad, 1), Eq(bad * if_bad + (1 - bad) * if_good, 1)))])
else:
    dice = [Die(f"D{i}") for i in range(4)]
    print([float(P(Eq(sum(dice), 14), dice[0] > 3))])
