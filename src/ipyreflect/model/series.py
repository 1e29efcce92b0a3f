"""Reflectivity measured again and again while the sample changes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import limits
from ..arrays import Flags, Floats, checked_array
from ..errors import InputError
from ..tables import Table, Tabular, figures
from .traits import checked_number, checked_whole


class Series(Tabular):
    """`r[frame, point]` at times `t`, with NaN where nothing was measured. It is never changed.

    `q` (1/Å) is one row for all frames, or one row for each. `counts` are those at total
    reflection: one number, or one for each point. `dq` is one sigma. Without `r`, it is a plan.
    """

    def __init__(
        self,
        q: ArrayLike,
        t: ArrayLike,
        r: ArrayLike | None = None,
        counts: ArrayLike | None = None,
        *,
        dr: ArrayLike | None = None,
        dq: ArrayLike | None = None,
        notes: tuple[str, ...] = (),
    ) -> None:
        t, q = checked_array("t", t), _floats("q", q)
        if t.ndim != 1 or not t.size or q.ndim not in (1, 2) or not q.size:
            raise InputError("t must be one row of times, and q one row or one row for each time.")
        self.shape = (t.size, q.shape[-1])
        if t.size * q.shape[-1] > limits.SERIES_POINTS or t.size > limits.FRAMES:
            raise InputError(
                f"A series can have at most {limits.SERIES_POINTS} points "
                f"and {limits.FRAMES} frames."
            )
        if r is not None and np.shape(r) != self.shape:
            raise InputError(f"r must have the shape {self.shape}, (t, q), not {np.shape(r)}.")
        order = np.argsort(t, kind="stable")

        def grid(name: str, values: Any) -> Floats | None:
            if values is None:
                return None
            array = _floats(name, values)
            if name != "r" and (array < 0).any():
                raise InputError(f"{name} must not be negative.")
            try:
                full = np.broadcast_to(array, self.shape)
            except ValueError:
                raise InputError(
                    f"{name} of shape {array.shape} does not fit {self.shape}."
                ) from None
            return np.broadcast_to(full[order] if array.ndim == 2 else full, self.shape)

        self.t, self.notes = checked_array("t", t[order]), notes
        self.q_grid: Floats = grid("q", q)  # type: ignore[assignment]
        self.r, self.dr, self.dq = grid("r", r), grid("dr", dr), grid("dq", dq)
        self.counts = grid("counts", counts)
        #: Where there is a point.
        self.present: Flags = np.isfinite(self.q_grid)
        for values in (self.r, self.counts):
            if values is not None:
                self.present &= np.isfinite(values)
        if self.counts is not None:
            self.present &= self.counts > 0
        if not self.present.any():
            raise InputError("The series holds no points.")
        if self.q_grid[self.present].max() > limits.LARGEST_Q:
            raise InputError(f"q must be at most {limits.LARGEST_Q:g} 1/Å.")
        self.q = self.q_grid[0] if q.ndim == 1 else self.q_grid

    def replaced(self, **changes: Any) -> "Series":
        """A series like this one, but for the given arguments."""
        names = ("q", "t", "r", "counts", "dr", "dq", "notes")
        return Series(**{name: getattr(self, name) for name in names} | changes)

    def sparse(self, points: int, seed: Any = None) -> "Series":
        """Only so many of the points, drawn at random."""
        there = np.flatnonzero(self.present)
        chosen = np.random.default_rng(seed).permutation(there)[
            : checked_whole("points", points, 1, np.inf)
        ]
        kept = np.zeros(self.shape, bool)
        kept.flat[chosen] = True
        if self.r is None:
            return self.replaced(q=np.where(kept, self.q_grid, np.nan))
        return self.replaced(r=np.where(kept, self.r, np.nan))

    def noisy(self, counts: float, seed: Any = None) -> "Series":
        """With shot noise: Poisson(counts · R) / counts."""
        counts = checked_number("counts", counts, 1e-3, 1e15)
        if self.r is None:
            raise InputError("The series is only a plan. Simulate it with ir.simulate.")
        caught = np.random.default_rng(seed).poisson(
            np.clip(np.where(self.present, self.r, 0), 0, 1e3) * counts
        )
        return self.replaced(
            r=np.where(self.present, caught / counts, np.nan), counts=counts, dr=None
        )

    def __getitem__(self, index: Any) -> "Series":
        """Some of the frames, as in series[:40], or of the frames and points: series[::2, 10:]."""
        frames, points = index if isinstance(index, tuple) else (index, slice(None))
        frames, points = (
            np.atleast_1d(np.arange(self.shape[0])[frames]),
            np.atleast_1d(np.arange(self.shape[1])[points]),
        )
        grids = {name: getattr(self, name) for name in ("r", "counts", "dr", "dq")}
        cut = {
            name: grid[np.ix_(frames, points)] for name, grid in grids.items() if grid is not None
        }
        q = self.q[points] if self.q.ndim == 1 else self.q[np.ix_(frames, points)]
        return self.replaced(q=q, t=self.t[frames], **cut)

    def __len__(self) -> int:
        return self.t.size

    def table(self) -> Table:
        q = self.q_grid[self.present]
        noise = (
            "counts"
            if self.counts is not None
            else "error bars"
            if self.dr is not None
            else "not given"
        )
        row = (
            str(len(self)),
            str(q.size),
            f"{figures(self.t[0])} to {figures(self.t[-1])}",
            f"{figures(q.min())} to {figures(q.max())}",
            noise,
        )
        return Table(("frames", "points", "t", "q (Å⁻¹)", "noise"), [row], self.notes)


def _floats(name: str, values: Any) -> Floats:
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold real numbers, in rows of equal length.") from None
