"""Read notes, derive their duals and check their formulas. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "assert_correct",
    "check_notes",
    "check_text",
    "dualise",
    "feature_map",
    "instances",
    "load_problem",
    "make_kernel",
    "mercer",
    "non_separable",
    "predict",
    "problem_from_latex",
    "problem_from_sympy",
    "separable",
    "solve",
    "verify",
]

if TYPE_CHECKING:
    from derive.api import (
        InputError,
        assert_correct,
        check_notes,
        check_text,
        dualise,
        feature_map,
        instances,
        load_problem,
        make_kernel,
        mercer,
        non_separable,
        predict,
        problem_from_latex,
        problem_from_sympy,
        separable,
        solve,
        verify,
    )


def __getattr__(name: str) -> object:
    """Import the API when it is first used, so that `import derive` and `dualcheck --help` stay quick."""
    if name not in __all__:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    return getattr(import_module("derive.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
