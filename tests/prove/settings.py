"""Settings of the dualiser's test problems, and shorthand for goals."""

from functools import cache

from derive.algebra.expr import AllOf, Compare, Holds, Implies
from derive.algebra.quantity import Quantity
from derive.duality.dualise import dualise
from derive.prove import Setting, domain_of
from tests.duality.primals import CONVEX, abstract, d


@cache
def derived(name):
    return dualise(abstract if name == "abstract" else CONVEX[name]())


def setting(name, *groups):
    derivation = derived(name)
    hypotheses = tuple(condition for group in groups for condition in getattr(derivation.kkt, group))
    return Setting(
        (*derivation.standard.quantities, Quantity("new", (d,))), hypotheses + domain_of(derivation.standard.objective)
    )


def optimum(name):
    return setting(name, "primal", "dual", "slackness", "stationarity")


def stationary(name):
    return setting(name, "dual", "stationarity")


def gt(left, right):
    return Compare(left, ">", right)


def lt(left, right):
    return Compare(left, "<", right)


def when(*conditions):
    return Implies(AllOf(*conditions[:-1]), conditions[-1])


def where(*conditions):
    return Holds(AllOf(*conditions))
