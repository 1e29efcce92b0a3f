"""Training maps: random films from our own engine, on random grids, with random flaws and noise."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Flags, Floats, Indices
from ...engine.series_forward import SeriesForward
from ...engine.series_problem import SeriesProblem
from ...errors import InputError
from .domain import KNOTS, Domain
from .encoding import BINS, EXACT, Encoder, Singles, bin_position

Random = np.random.Generator
# Films share a grid, and each is seen in several ways: that costs far less than a new film.
FILMS, VIEWS = 16, 4
_GEOMETRY = ("resolution", "q_offset")


class Maps(NamedTuple):
    pictures: NDArray[np.float16]
    context: Singles
    #: The predicted parameters, then each trajectory at the knots. NaN for a foreign series.
    targets: Singles

    @staticmethod
    def joined(parts: list["Maps"]) -> "Maps":
        return Maps(*map(np.concatenate, zip(*parts, strict=True)))


class Films(NamedTuple):
    """`r` is films × points, at the points' `time` (0 to 1) and `q`."""

    time: Floats
    q: Floats
    #: How the incident counts vary from point to point.
    flux: Floats
    r: Floats
    flawed: Floats
    context: Floats
    targets: Floats


def simulate_maps(
    problem: SeriesProblem, domain: Domain, usual: Floats, groups: int, random: Random
) -> Maps:
    """FILMS × VIEWS maps for each group, less any film that its law cannot compute."""
    parts = []
    for _ in range(groups):
        films = simulate_films(problem, domain, random)
        encode = Encoder(films.time, films.q, domain.q, usual)
        pictures = encode(*_observed(films, domain, random)).astype(np.float16)
        labels = (np.repeat(a, VIEWS, 0).astype(np.float32) for a in (films.context, films.targets))
        parts.append(Maps(pictures, *labels))
    return Maps.joined(parts)


def usual_series(problem: SeriesProblem, domain: Domain, random: Random) -> tuple[Floats, Floats]:
    """The mean ln R in each bin, and the targets of the films that it was taken from."""
    groups = [simulate_films(problem, domain, random) for _ in range(40)]
    groups = [films for films in groups if len(films.r)]
    if not groups:
        raise InputError("The laws cannot be computed anywhere in these ranges.")
    place = np.concatenate([bin_position(films.q, domain.q) for films in groups])
    logs = np.concatenate([np.log(np.maximum(films.r, 1e-15)).mean(axis=0) for films in groups])
    sums, sizes = (np.histogram(place, BINS, (0, BINS), weights=w)[0] for w in (logs, None))
    usual = np.interp(np.arange(BINS), np.flatnonzero(sizes), sums[sizes > 0] / sizes[sizes > 0])
    return usual, np.concatenate([films.targets for films in groups])


def simulate_films(problem: SeriesProblem, domain: Domain, random: Random) -> Films:
    # A third of the groups is flawless, as a user's own simulations are.
    flawed = random.uniform(0.15, 1, FILMS) * (random.random() > 1 / 3)
    values, start_unknown, foreign = _draw(problem, domain, flawed, random)
    layout, flux = _layout(problem, domain, random)
    shown = np.concatenate([layout.times, KNOTS])
    origin = problem.values[problem.start]
    paused = bool(domain.rates) and random.random() < 0.06
    true = _uneven(_paused(shown, random) if paused else shown, flawed[0], random)
    frames = replace(problem, exposure=None).in_time(
        values, origin + domain.duration * np.sort(true)
    )[:, np.argsort(np.argsort(true))]
    for name in domain.ranges.keys() & domain.courses if domain.rates else ():
        # The first monolayers of a real film pack differently from the rest.
        column, size = problem.names.index(name), 0.1 * np.ptp(domain.ranges[name]) * flawed
        fading = np.exp(-true / random.uniform(0.05, 0.6, (FILMS, 1)))
        frames[..., column] += (size * random.normal(size=FILMS))[:, None] * fading
    good = np.isfinite(frames).all(axis=(1, 2)) & np.all(
        [(values[:, c] >= low) & (values[:, c] <= high) for c, low, high in problem.link_limits], 0
    )
    count = layout.times.size
    for film in np.flatnonzero(random.random(FILMS) < 0.03):
        frames[film, :count], foreign[film] = frames[film, _disorder(count, random)], True
    values, frames, foreign = values[good], frames[good], foreign[good]
    r = np.empty((0, layout.frame.size))
    if good.any():
        thickest = values[(frames[..., problem.driven].sum(axis=(1, 2)) * ~foreign).argmax()]
        anchored = replace(layout, values=thickest, times=origin + domain.duration * layout.times)
        r = SeriesForward(anchored, margin=0.7).of_frames(frames[:, :count])
    courses = frames[:, count:, domain.columns(domain.courses)].transpose(0, 2, 1)
    targets = [values[:, domain.columns(domain.predicted)], *courses.transpose(1, 0, 2)]
    return Films(
        layout.times[layout.frame],
        layout.curves[0].q,
        flux,
        r,
        flawed[good],
        domain.context(values, start_unknown[good]),
        np.where(foreign[:, None], np.nan, np.hstack(targets)),
    )


def _draw(
    problem: SeriesProblem, domain: Domain, flawed: Floats, random: Random
) -> tuple[Floats, Floats, Flags]:
    """All values of each film, whether it began at an unknown time, and whether it is foreign."""
    values = np.tile(problem.values, (FILMS, 1))
    for name, ends in (domain.ranges | domain.given).items():
        values[:, problem.names.index(name)] = random.uniform(*ends, FILMS)
    for name, ends in domain.flaws.items():
        column = problem.names.index(name)
        values[:, column] += flawed * (random.uniform(*ends, FILMS) - values[:, column])
    foreign = np.zeros(FILMS, bool)
    for film in np.flatnonzero(random.random(FILMS) < 0.05):
        name = list(domain.beyond)[random.integers(len(domain.beyond))]
        value = values[film, problem.names.index(name)] = random.uniform(*domain.beyond[name])
        low, high = (domain.ranges | domain.flaws)[name]
        foreign[film] = abs(value - (low + high) / 2) > 0.58 * (high - low)
    for name in _GEOMETRY:  # one grid in q serves the group
        values[:, problem.names.index(name)] = values[0, problem.names.index(name)]
    if "resolution" in domain.flaws and random.random() < 0.6:  # smearing is the dearest flaw
        values[:, problem.names.index("resolution")] = domain.values["resolution"]
    unknown = (random.random(FILMS) < 0.12) & bool(domain.head_start)
    early = unknown * domain.head_start * random.random(FILMS) ** 2
    values[:, problem.start] -= early * domain.duration
    if domain.final_thickness:
        low, high = domain.final_thickness
        too_thick = random.random(FILMS) < 0.04
        final = np.where(
            too_thick,
            _log_uniform(random, high, 3.5 * high, FILMS),
            random.uniform(low, high, FILMS),
        )
        foreign |= final > 1.08 * high
        rates, height = domain.columns(domain.rates), values[:, problem.names.index("monolayer")]
        later = (final / height + 0.9) / (domain.duration * (1 + early))
        values[:, rates] *= (later / values[:, rates[-1]])[:, None]
    return problem.linked(values), unknown.astype(np.float64), foreign


def _disorder(count: int, random: Random) -> Indices:
    """Frames in an order that no law gives: backwards, there and back, shuffled, or stuck."""
    rising = np.arange(count)
    there_and_back = count - 1 - np.abs(2 * rising - count + 1)
    stuck = np.full(count, random.integers(count))
    return (rising[::-1], there_and_back, random.permutation(count), stuck)[random.integers(4)]


def _log_uniform(random: Random, low: float, high: float, size: int | None = None) -> Floats:
    return np.exp(random.uniform(np.log(low), np.log(high), size))


def _layout(problem: SeriesProblem, domain: Domain, random: Random) -> tuple[SeriesProblem, Floats]:
    """The plan's own points or random ones, at times from 0 to 1, and their relative flux."""
    plan, (low, high) = problem.curves[0], domain.q
    if random.random() < (0.15 if domain.rates else 0.5):
        own = problem.thinned(100, 130)
        times, flux = own.clock(own.values[None])[0] / domain.duration, own.curves[0].incident
        flux = flux / np.median(flux) if np.median(flux) else np.ones(flux.size)
        return replace(own, times=times, exposure=None), flux
    count = int(_log_uniform(random, 5 if random.random() < 0.35 else 35, 110))
    times = np.linspace(0 if random.random() < 0.8 else 1 / count, 1, count)
    if random.random() < 0.15:
        times = np.append(np.sort(random.random(count - 1)), 1)
    if random.random() < 0.12:  # a few fixed q
        q = np.sort(random.uniform(low + 0.1 * (high - low), high, random.integers(1, 7)))
    else:
        first = random.uniform(0.5 * low, low + 0.1 * (high - low))
        last = low + (high - low) * min(random.triangular(0.3, 0.55, 1.2), 1)
        spaced = np.linspace if random.random() < 0.8 or first <= 0 else np.geomspace
        q = spaced(first, last, int(random.triangular(15, 50, 140)))
    q, order = np.tile(q, count), np.argsort(plan.q)
    dq = None if plan.dq is None else np.interp(q, plan.q[order], plan.dq[order])
    flux = (q / q[0]) ** (random.uniform(0, 3) * (random.random() < 0.2))
    if plan.incident.any() and np.median(plan.incident):
        flux = np.interp(q, plan.q[order], plan.incident[order]) / np.median(plan.incident)
    curve = replace(plan, q=q, dq=dq, incident=flux, r=None, dr=None)
    frame = np.repeat(np.arange(count), q.size // count)
    return replace(problem, curves=(curve,), times=times, frame=frame, exposure=None), flux


def _paused(times: Floats, random: Random) -> Floats:
    """The film's own time, if the shutter opens late, closes for a while, or closes early."""
    length = random.uniform(0.05, 0.75)
    start = (1 - length) * random.choice([0, random.random(), 1], p=[0.3, 0.2, 0.5])
    return (times - np.clip(times - start, 0, length)) / (1 - length)


def _uneven(times: Floats, flawed: float, random: Random) -> Floats:
    """The sample's own time, which runs unevenly if a source drifts."""
    nodes = np.linspace(0, 1, random.integers(3, 9))
    spread = flawed * (0.9 if random.random() < 0.08 else 0.12)
    elapsed = np.append(0, np.exp(spread * random.normal(size=nodes.size - 1)).cumsum())
    return np.interp(times, nodes, elapsed / elapsed[-1])


def _observed(films: Films, domain: Domain, random: Random) -> tuple[Singles, Singles]:
    """The counts that were caught and those that came in, as points × (films × VIEWS)."""
    size, (low, high) = films.q.size, domain.counts
    place = bin_position(films.q, domain.q) / BINS
    waves = np.cos(np.pi * np.arange(1, 7)[:, None] * place) / np.arange(1, 7)[:, None]
    shapes = np.vstack([0.16 * waves, 0.05 * np.cos(np.pi * np.arange(1, 4)[:, None] * films.time)])
    weights = films.flawed[:, None] * random.normal(size=(len(films.r), len(shapes)))
    # Footprint and slits bend the curve smoothly, but it is normalised near total reflection.
    bent = films.r * np.exp(weights @ (shapes - 0.8 * shapes[:, :1]))
    caught, incident = np.zeros((2, len(bent) * VIEWS, size), np.float32)
    for view in range(len(caught)):
        r, flawed, kept = bent[view // VIEWS], films.flawed[view // VIEWS], np.arange(size)
        gap, unfinished, sparse, noisy, faint, scatter = random.random(6)
        if gap < 0.15:
            start, length = random.uniform(-0.2, 0.8), random.uniform(0.05, 0.45)
            kept = kept[(films.time < start) | (films.time > start + length) | (films.time == 1)]
        if unfinished < 0.25 and not domain.rates:
            kept = kept[films.time[kept] <= random.uniform(0.1, 1)]
        if sparse < 0.5:
            wanted = int(_log_uniform(random, 15, 150 if sparse < 0.3 else 3000))
            kept = random.choice(kept, min(wanted, kept.size), replace=False, shuffle=False)
        mean = np.maximum(r[kept], 0)
        if scatter < 0.4 * (flawed > 0):
            mean = mean * np.exp(0.12 * flawed * random.random() * random.normal(size=kept.size))
        if noisy < (0.25 if sparse < 0.5 else 0.7):
            few = faint < 0.6 and kept.size > 500
            counts = films.flux[kept] * _log_uniform(
                random, low, min(50 * low, high) if few else high
            )
            caught[view, kept], incident[view, kept] = random.poisson(mean * counts), counts
        else:
            if faint < 0.25 * (flawed > 0):  # shot noise that the file does not mention
                counts = _log_uniform(random, high / 30, high * 10)
                mean = random.poisson(mean * counts) / counts
            caught[view, kept], incident[view, kept] = mean * EXACT, EXACT
    return np.ascontiguousarray(caught.T), np.ascontiguousarray(incident.T)
