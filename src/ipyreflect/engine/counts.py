"""Incident counts: of a planned time-of-flight run, and of measured data."""

import math
from functools import lru_cache

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..model.dataset import Dataset
from ..model.instrument import Instrument, Monochromatic
from ..model.measurement import Measurement


def planned_rate(
    instrument: Instrument | Monochromatic, measurement: Measurement
) -> tuple[Floats, Floats]:
    """Each bin's centre in q, and its incident counts in a minute."""
    if isinstance(instrument, Monochromatic):
        return _stepped_scan(instrument, measurement)
    if measurement.dwell is not None:
        raise InputError(f"{measurement.describe('dwell')} needs a monochromatic instrument.")
    if measurement.q is None:
        return geometric_bins(instrument, measurement.angle, measurement.points)
    centres, which, repeats = np.unique(measurement.q, return_inverse=True, return_counts=True)
    rate = _rate_between(instrument, measurement.angle, np.maximum(_edges(centres), 1e-12))
    return measurement.q, (rate / repeats)[which]


def _edges(centres: Floats) -> Floats:
    middles = (centres[1:] + centres[:-1]) / 2
    return np.hstack([2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]])


def _stepped_scan(instrument: Monochromatic, measurement: Measurement) -> tuple[Floats, Floats]:
    q, dwell = measurement.q, measurement.dwell
    if q is None:
        angles = (
            np.radians(measurement.angle)
            * np.arange(1, measurement.points + 1)
            / measurement.points
        )
        q = 4 * np.pi * np.sin(angles) / instrument.wavelength
    sine = q * instrument.wavelength / (4 * np.pi)
    if sine.max() > 1:
        raise InputError(f"{instrument.name} cannot reach q = {q.max():g}.")
    rate = instrument.counts_per_minute * (
        np.full(q.size, 1 / q.size) if dwell is None else dwell / dwell.sum()
    )
    if instrument.beam_width and instrument.sample_length:
        rate = rate * np.minimum(1, instrument.sample_length * sine / instrument.beam_width)
    return q, rate


@lru_cache(maxsize=256)
def geometric_bins(instrument: Instrument, angle: float, points: int) -> tuple[Floats, Floats]:
    """Centres and incident rates of bins in equal ratio across the whole spectrum."""
    shortest, longest = _cumulative(instrument)[0][[0, -1]]
    edges = (
        _q_times_wavelength(angle) / longest * (longest / shortest) ** np.linspace(0, 1, points + 1)
    )
    return (edges[1:] + edges[:-1]) / 2, _rate_between(instrument, angle, edges)


def _q_times_wavelength(angle: float) -> float:
    return 4 * math.pi * math.sin(math.radians(angle))


def _rate_between(instrument: Instrument, angle: float, edges: Floats) -> Floats:
    below = np.interp(_q_times_wavelength(angle) / edges, *_cumulative(instrument))
    return -np.diff(below) * instrument.flux_factor(angle)


@lru_cache(maxsize=16)
def _cumulative(instrument: Instrument) -> tuple[Floats, Floats]:
    """The edges of the spectrum's own bins, and the counts below each."""
    return _edges(instrument.wavelength), np.concatenate(
        [[0], np.cumsum(instrument.counts_per_minute)]
    )


def measured_incident(dataset: Dataset) -> Floats:
    """As recorded, or R / dR², from the neighbours where R ≤ 0. Zero without error bars."""
    if dataset.incident is not None:
        return dataset.incident
    return incident_from_errors(dataset.q, dataset.r, dataset.dr)


def incident_from_errors(q: Floats, r: Floats, dr: Floats | None) -> Floats:
    incident = np.zeros(q.size)
    if dr is None or not (known := (r > 0) & (dr > 0)).any():
        return incident
    incident[known] = r[known] / dr[known] ** 2
    order = np.argsort(q[known], kind="stable")
    incident[~known] = np.exp(np.interp(q[~known], q[known][order], np.log(incident[known][order])))
    return incident
