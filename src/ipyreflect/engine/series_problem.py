"""The problem of a changing sample: one curve whose points belong to frames."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..model.kinetics import laws_clock
from ..model.laws import Course
from .problem import Problem


class Drive(NamedTuple):
    """A frozen law: which columns it reads, which it sets, and their physical limits."""

    law: str
    course: Course
    inputs: list[int]
    targets: list[int]
    limits: Floats


@dataclass(frozen=True, eq=False)
class SeriesProblem(Problem):
    times: Floats = field(kw_only=True)
    #: The frame of each point. Points are in the order of their frames.
    frame: Indices = field(kw_only=True)
    drives: tuple[Drive, ...] = field(kw_only=True)
    start: int = field(kw_only=True)
    exposure: Floats | None = field(kw_only=True)

    @cached_property
    def driven(self) -> list[int]:
        return [column for drive in self.drives for column in drive.targets]

    def clock(self, values: Floats, times: Floats | None = None) -> Floats:
        return laws_clock(
            self.times if times is None else times, values[:, self.start], self.exposure
        )

    def in_time(self, values: Floats, times: Floats | None = None) -> Floats:
        """All values at each time, as rows × frames × columns."""
        clock = self.clock(values, times)
        frames = np.repeat(values[:, None], clock.shape[1], axis=1)
        for _, course, inputs, targets, limits in self.drives:
            # Most steps of a Jacobian leave a law alone, so each distinct row is worked out once.
            distinct: dict[bytes, int] = {}
            first = [
                distinct.setdefault(row.tobytes(), i)
                for i, row in enumerate(values[:, [*inputs, self.start]])
            ]
            rows = list(distinct.values())
            with np.errstate(all="ignore"):
                courses = course(values[rows][:, inputs], clock[rows])
            frames[..., targets] = np.clip(courses[np.searchsorted(rows, first)], *limits)
        return self.linked_frames(frames)

    def linked_frames(self, frames: Floats) -> Floats:
        return self.linked(frames.reshape(-1, frames.shape[-1])).reshape(frames.shape)

    def subset(self, kept: Flags) -> Self:
        """Only some of the points, and only the frames that still have any."""
        used, frame = np.unique(self.frame[kept], return_inverse=True)
        return replace(
            self, curves=(self.curves[0].subset(kept),), frame=frame, times=self.times[used]
        )

    def on_points_of(self, other: "SeriesProblem") -> Self:
        return replace(self, curves=other.curves, times=other.times, frame=other.frame)

    def thinned(self, frames: int, points: int) -> Self:
        """At most about frames × points, evenly spread. A sparse series stays whole."""
        if self.frame.size <= frames * points:
            return self
        per_frame = np.bincount(self.frame)
        stride = -(-int(per_frame.max()) // points)
        every = max(1, round(self.frame.size / stride / (frames * points)))
        position = np.arange(self.frame.size) - (per_frame.cumsum() - per_frame)[self.frame]
        return self.subset((position % stride == 0) & ((self.frame[-1] - self.frame) % every == 0))
