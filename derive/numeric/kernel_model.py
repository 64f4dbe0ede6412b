"""A problem's kernel form, with the Gram matrix of its samples for data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from derive.duality.kernels import KernelForm
from derive.errors import InputError
from derive.numeric.kernel_mercer import mercer
from derive.numeric.kernel_values import is_rational
from derive.numeric.kernels import Kernel
from derive.numeric.model import Model
from solve.arithmetic import fractions, rational, zeros
from solve.gram import Gram
from solve.program import TooLarge

_HELD_WHOLE = 1000  # samples
_HELD_WHOLE_EXACTLY = 64
_MOST_UNPROVED = 3000
_MOST_FACTORISED = 3000
_RANK_TOLERANCE = 1e-15


@dataclass(frozen=True)
class Kernelised:
    form: KernelForm
    kernel: Kernel

    @property
    def is_rational(self) -> bool:
        return is_rational(self.kernel.formula)

    def check_mercer(self, samples: np.ndarray) -> None:
        """Without the condition the dual is not concave, and a KKT point need not be an optimum."""
        verdict = mercer(self.kernel, samples)
        if verdict.verdict == "wrong":
            raise InputError(f"the kernel fails Mercer's condition on these samples: {verdict.reason}")
        if verdict.verdict == "proved":
            return
        if len(samples) > _MOST_UNPROVED:
            raise TooLarge("a kernel that is not proved semidefinite", "samples", len(samples), _MOST_UNPROVED)
        gram = self.kernel.block(samples, samples)
        rounding = 1e-13 * len(gram) * np.abs(gram).max()
        if np.abs(gram - gram.T).max() > rounding or np.linalg.eigvalsh(gram)[0] < -rounding:
            raise InputError("the kernel fails Mercer's condition: the Gram matrix of the samples is not semidefinite")

    def model(self, plain: Model) -> Model:
        samples = plain.data[self.form.samples]
        against = self._against_exactly if plain.exact else self.kernel.against
        if len(samples) <= (_HELD_WHOLE_EXACTLY if plain.exact else _HELD_WHOLE):
            return self._with_gram(plain, against(samples)(samples))
        return self._with_gram(plain, Gram(samples, against, self._diagonal(samples, plain.exact)))

    def on_features(self, plain: Model) -> Model:
        """The plain problem on samples whose inner products are the kernel's values, up to rounding."""
        from scipy.linalg.lapack import dpstrf

        samples = plain.data[self.form.samples]
        if len(samples) > _MOST_FACTORISED:
            raise TooLarge("with a kernel, Clarabel", "samples", len(samples), _MOST_FACTORISED)
        gram = self.kernel.block(samples, samples)
        factor, order, rank, _ = dpstrf(gram, tol=_RANK_TOLERANCE * gram.diagonal().max(), lower=True)
        features = np.tril(factor[:, : max(rank, 1)])[np.argsort(order)]
        return self._with_samples(plain, features)

    def at_origin(self, plain: Model) -> Model | None:
        """An exact model that is right while all multipliers are zero, as then only the diagonal counts."""
        samples = plain.data[self.form.samples]
        if not (self.is_rational or self.kernel.name == "rbf"):
            return None
        diagonal = self._diagonal(samples, True) if self.is_rational else rational([1] * len(samples))
        return self._with_gram(
            plain, Gram(samples, lambda right: lambda left: zeros((len(left), len(right)), left), diagonal)
        )

    def with_features(self, plain: Model, chosen: np.ndarray) -> Model:
        """The plain problem on exact features: a combination of the chosen ones that cancels does so in feature space.

        For a kernel with irrational values, all that is known exactly is that equal samples have equal features.
        """
        samples = plain.data[self.form.samples]
        features = zeros((len(samples), len(chosen)), samples)
        if self.is_rational:
            features[chosen] = self._against_exactly(samples[chosen])(samples[chosen])
        else:
            features[chosen] = rational((samples[chosen, None] == samples[chosen]).all(axis=-1).astype(int))
        return self._with_samples(plain, features)

    def _with_samples(self, plain: Model, features: np.ndarray) -> Model:
        axis = plain.derivation.standard.symbols[self.form.samples].axes[1]
        return replace(plain, data={**plain.data, self.form.samples: features, axis: features.shape[1]})

    def _with_gram(self, plain: Model, gram: np.ndarray | Gram) -> Model:
        # The author's objective, with the weights written out in K, loses digits that the lifted one keeps.
        derivation = self.form.derivation
        lifted = derivation.standard.objective * (1 if derivation.problem.sense == "min" else -1)
        derivation = replace(derivation, problem=replace(derivation.problem, objective=lifted))
        return Model(derivation, {**plain.data, self.form.gram.name: gram}, plain.exact)

    def _diagonal(self, samples: np.ndarray, exact: bool) -> np.ndarray:
        if exact:
            return rational([self.kernel.exact(row, row) for row in fractions(samples).tolist()])
        return self.kernel.diagonal(samples)

    def _against_exactly(self, samples: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        right: list[list[Fraction]] = fractions(samples).tolist()
        return lambda points: rational([[self.kernel.exact(u, v) for v in right] for u in fractions(points).tolist()])
