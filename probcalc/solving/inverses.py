"""Undoes one-to-one functions in an equation: exp(-r) = 1/5 becomes r = log(5), which the engines can use."""

from probcalc.model.numbers import sign
from probcalc.solving.polynomial import ONE, Opaque, Polynomial, Ratio, opaque


def without_functions(zero: Polynomial) -> Polynomial:
    """A polynomial that is zero exactly where this one is."""
    functions = [atom for atom in zero.atoms if isinstance(atom, Opaque) and atom.unknowns]
    if len(functions) != 1:
        return zero
    (function,) = functions
    rest = Polynomial({monomial: value for monomial, value in zero.terms.items() if function not in dict(monomial)})
    multiple = Polynomial({each - {(function, 1)}: value for each, value in (zero - rest).terms.items()})
    if function in multiple.atoms:
        return zero
    if not rest and function.operator == "exp":
        return multiple
    if rest.unknowns or multiple.unknowns or not sign(multiple.exact()):
        return zero
    target = Ratio.reduced(-rest, multiple, False).whole
    first, side = function.arguments[0], sign(target.exact())
    match function.operator:
        case "exp":
            return without_functions(first - opaque("log", target)) if side > 0 else ONE
        case "log":
            return without_functions(first - opaque("exp", target))
        case "erf":
            return without_functions(first - opaque("erfinv", target)) if abs(target.exact()) < 1 else ONE
        case "/":
            return without_functions(first - target * function.arguments[1])
        case "^" if (first.constant or 0) > 0 and first.constant != 1:
            return (
                without_functions(function.arguments[1] * opaque("log", first) - opaque("log", target))
                if side > 0
                else ONE
            )
    return zero
