"""From an information matrix to a covariance, right even when the matrix is singular."""

from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats
from ..errors import InputError

_NULL_EIGENVALUE = 1e-12
_NULL_SHARE = 1e-8


def covariance_within(matrix: Floats, widths: Floats) -> Floats:
    """What the information leaves open is still within these widths, however large the rest is."""
    ridge = np.maximum(widths**-2.0, 0.01 * _NULL_EIGENVALUE * matrix.diagonal())
    scale = (matrix.diagonal() + ridge) ** -0.5
    both = scale * scale[:, None]
    return np.linalg.inv((matrix + np.diag(ridge)) * both) * both


class Inversion:
    """The eigensystem of a Fisher matrix scaled to a unit diagonal, so that units do not matter."""

    def __init__(self, matrix: Floats) -> None:
        if not np.isfinite(matrix).all():
            raise InputError("The uncertainties cannot be computed at these values.")
        self._diagonal = matrix.diagonal()
        self._scale = 1 / np.sqrt(np.where(self._diagonal > 0, self._diagonal, 1))
        self._scaled = matrix * self._scale * self._scale[:, None]

    def weakest_exceeds(self, least: float) -> bool:
        """Whether all eigenvalues exceed `least`, parameters with no effect at all aside."""
        shifted = self._scaled.copy()
        np.fill_diagonal(shifted, 1 - least)
        try:
            np.linalg.cholesky(shifted)
        except np.linalg.LinAlgError:
            return False
        return True

    @cached_property
    def _eigensystem(self) -> tuple[Floats, Floats]:
        eigenvalues, vectors = np.linalg.eigh(self._scaled)
        return eigenvalues, vectors

    @cached_property
    def undetermined(self) -> Flags:
        """The parameters that take part in a direction along which nothing changes."""
        eigenvalues, vectors = self._eigensystem
        return (vectors[:, eigenvalues < _NULL_EIGENVALUE] ** 2).sum(axis=1) > _NULL_SHARE

    @cached_property
    def pseudo_inverse(self) -> Floats:
        """The covariance without the null directions: right for all determined parameters."""
        eigenvalues, vectors = self._eigensystem
        kept = eigenvalues >= _NULL_EIGENVALUE
        root = vectors[:, kept] / np.sqrt(eigenvalues[kept]) * self._scale[:, None]
        return root @ root.T

    @cached_property
    def covariance(self) -> Floats:
        """An undetermined parameter has variance ∞, and NaN for its covariances."""
        covariance, lost = self.pseudo_inverse.copy(), self.undetermined
        covariance[lost] = covariance[:, lost] = np.nan
        covariance[lost, lost] = np.inf
        return covariance

    @cached_property
    def correlation(self) -> Floats:
        """Between undetermined parameters, the limit under an ever weaker prior."""
        eigenvalues, vectors = self._eigensystem
        lost, null = self.undetermined, vectors[:, eigenvalues < _NULL_EIGENVALUE]
        spread = self.pseudo_inverse.copy()
        spread[lost] = spread[:, lost] = 0
        spread[np.ix_(lost, lost)] = null[lost] @ null[lost].T
        sigma = np.sqrt(spread.diagonal())
        return np.clip(spread / sigma / sigma[:, None], -1, 1)
