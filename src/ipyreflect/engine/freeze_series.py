"""From a live Kinetics to its problem."""

from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Indices
from ..errors import wrong_kind
from ..model.kinetics import Kinetics
from ..model.layer_by_layer import LayerByLayer
from ..model.layers import Row
from ..model.measurement import Measurement
from ..model.node import batch
from ..model.series import Series
from ..model.term import Term
from .counts import incident_from_errors
from .freeze import Freezer
from .problem import Curve
from .series_problem import Drive, SeriesProblem


class _SeriesFreezer(Freezer):
    experiment: Kinetics

    def adjust_rows(self, rows: list[Row]) -> list[Row]:
        """A growing film's top follows the surface below, so with no film the wafer is bare."""
        grown = [
            law.targets[1].term for law in self.experiment.laws if isinstance(law, LayerByLayer)
        ]
        for index, row in reversed(list(enumerate(rows))):
            if row.roughness in grown:
                own, below = row.roughness, rows[index + 1].roughness
                rows[index] = row._replace(roughness=Term("sqrt", (own * own + below * below,)))
        return rows


def freeze_series(
    kinetics: Kinetics, series: Series | None = None, *, free_start: bool = False
) -> SeriesProblem:
    """The problem of its own series, or of another."""
    if not isinstance(kinetics, Kinetics):
        raise wrong_kind("Kinetics", kinetics)
    with batch:
        series = kinetics.series if series is None else series
        freezer = _SeriesFreezer(
            kinetics, not_free=kinetics.driven, also_free=[kinetics.start] * free_start
        )
        columns, static = freezer.columns, freezer.problem({"series": Measurement(1, 0, 1)})
        settings = tuple(
            columns[kinetics.own[name]]
            for name in ("scale", "background", "resolution", "q_offset")
        )
        curve, frame = _curve(series, static.curves[0].parts, settings)
        drives = tuple(
            Drive(
                type(law).__name__,
                law.course(),
                [columns[parameter] for parameter in law.own.values()],
                [columns[target] for target in law.targets],
                np.array([(target.kind.low, target.kind.high) for target in law.targets]).T,
            )
            for law in kinetics.laws
        )
        shared: dict[str, Any] = {
            each.name: getattr(static, each.name) for each in fields(static)
        } | {"curves": (curve,)}
        start, exposure = columns[kinetics.start], kinetics.exposure
        return SeriesProblem(
            **shared, times=series.t, frame=frame, drives=drives, start=start, exposure=exposure
        )


@lru_cache(maxsize=4)
def _curve(
    series: Series, parts: tuple[tuple[int, float], ...], settings: tuple[int, int, int, int]
) -> tuple[Curve, Indices]:
    present = series.present
    r, dr, dq, counts = (
        None if grid is None else np.nan_to_num(grid[present])
        for grid in (series.r, series.dr, series.dq, series.counts)
    )
    curve = Curve(
        "series", series.q_grid[present], dq, np.zeros(present.sum()), parts, *settings, r=r, dr=dr
    )
    if counts is not None:
        curve = replace(curve, incident=counts, counted=True)
    elif r is not None and dr is not None:
        curve = replace(curve, incident=incident_from_errors(curve.q, r, dr))
    return curve, np.nonzero(present)[0]
