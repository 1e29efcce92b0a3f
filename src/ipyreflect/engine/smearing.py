"""Gaussian resolution: where to evaluate R, and the weights that turn those values into points.

docs/engine.md explains the two rules and gives their measured errors.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial import legendre
from scipy.sparse import csr_array
from scipy.special import wrightomega

from .. import limits
from ..arrays import Floats, Indices
from ..errors import InputError
from .kernel import unsmeared

REACH = 5.0  # σ on each side of a point
_SHARP = 1e-9  # a σ below this fraction of q is no smearing at all
_GAUSSIAN_BAND = 3.8  # in 1/σ; aliasing falls as exp(-band² / 2)
_STRONG = 0.4  # above this amplitude, multiple scattering makes harmonics and resonances
_PANEL_WIDTH = 9.0  # σ
_PANEL_TOLERANCE = 3e-5
_PANEL_PHASE = 45.0  # thickness × width
_PANEL_SPLITS = 24
_ORDER = 10
_HEAVY_RULE = 300_000  # weights
_WORTH_REMEMBERING = 100_000  # nodes × slabs, which take some 2 ms
_MOST_REMEMBERED = 60_000  # values of R in one entry

_ABSCISSAE, _GAUSS_WEIGHTS = legendre.leggauss(_ORDER)
# R is probed at a panel's nodes, so that no spike on one is missed, and between them.
_ANGLES = np.arccos([-1, *_ABSCISSAE, 1])
_PROBES = np.concatenate([_ABSCISSAE, np.cos((_ANGLES[1:] + _ANGLES[:-1]) / 2)])
# From the probed values to their mean and their two highest Legendre coefficients.
_TO_LEGENDRE = np.linalg.inv(legendre.legvander(_PROBES, 2 * _ORDER)).T[:, [0, -2, -1]]


class Points:
    """Where a curve is wanted: q and one sigma in q. Equal Points share their cached rules."""

    def __init__(self, q: Floats, sigma: Floats) -> None:
        self.q, self.sigma = q, sigma
        self._key = q.tobytes() + sigma.tobytes()

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Points) and self._key == other._key


@dataclass(frozen=True, eq=False)
class Rule:
    """Nodes in q, and for each point the run of nodes that its Gaussian covers."""

    points: Points
    nodes: Floats
    #: The length in q that each node stands for; 0 at a node that is an unsmeared point.
    lengths: Floats
    #: As in a CSR matrix: point i uses nodes[columns[starts[i]:starts[i + 1]]].
    columns: Indices
    starts: Indices
    #: The first `strong_nodes` nodes cluster around `edge`, the backing's critical q.
    strong_nodes: int
    edge: float

    @cached_property
    def matrix(self) -> csr_array:
        counts = np.diff(self.starts)
        q = np.repeat(self.points.q, counts)
        sigma = np.repeat(np.maximum(self.points.sigma, 1e-30), counts)
        nodes = self.nodes[self.columns]
        weights = np.exp(-0.5 * np.minimum(np.abs(nodes - q) / sigma, 30) ** 2)
        if (self.points.q < REACH * self.points.sigma).any():
            # What is smeared to negative q reflects as at positive q.
            weights += np.exp(-0.5 * np.minimum((nodes + q) / sigma, 30) ** 2)
        weights *= np.where(self.lengths > 0, self.lengths, 1)[self.columns]
        weights /= np.repeat(np.add.reduceat(weights, self.starts[:-1]), counts)
        return csr_array((weights, self.columns, self.starts), (counts.size, self.nodes.size))

    @cached_property
    def is_sharp(self) -> bool:
        """Whether the nodes are simply the points."""
        return not self.lengths.any()

    def apply(self, stacks: Sequence[Floats]) -> Floats:
        """Smeared R, in one row for each array of slabs."""
        if self.is_sharp:
            return unsmeared(self.nodes, stacks)
        numbers = len(stacks) * self.nodes.size
        if numbers < _MOST_REMEMBERED and numbers * len(stacks[0]) > _WORTH_REMEMBERING:
            key = tuple((slabs.tobytes(), slabs.shape[1]) for slabs in stacks)
            return (self.matrix @ _remembered(self.nodes.tobytes(), key).T).T
        return (self.matrix @ unsmeared(self.nodes, stacks).T).T

    def nudged(self, points: Points, edge: float) -> "Rule":
        """This rule after a small move of the points or of the edge, with no jump in its error."""
        nodes, lengths = self.nodes.copy(), self.lengths.copy()
        if self.edge:
            nodes[: self.strong_nodes] *= edge / self.edge
            lengths[: self.strong_nodes] *= edge / self.edge
        first_nodes = self.columns[self.starts[:-1]]
        sharp = lengths[first_nodes] == 0
        nodes[first_nodes[sharp]] = points.q[sharp]
        return replace(self, points=points, nodes=nodes, lengths=lengths)


@lru_cache(maxsize=64)
def _remembered(nodes: bytes, stacks: tuple[tuple[bytes, int], ...]) -> Floats:
    """A drag of a time changes no stack's R, and one of an angle or a contrast only one stack's."""
    slabs = [np.frombuffer(content).reshape(-1, columns) for content, columns in stacks]
    return unsmeared(np.frombuffer(nodes), slabs)


def critical_edge(slabs: Floats) -> float:
    """The q below which the backing reflects totally."""
    return math.sqrt(16e-6 * math.pi * max(slabs[-1, 1] - slabs[0, 1], 0.0))


def rule_for(points: Points, slabs: Floats, margin: float) -> Rule:
    """A rule that resolves these slabs. A `margin` of 1 is just enough for σ; more is finer."""
    thickness = float(slabs[1:-1, 0].sum() + 3 * slabs[1:, 3].max()) * margin
    if not thickness <= limits.TOTAL_THICKNESS * 3 * margin:
        raise InputError(
            f"The sample is {thickness:g} Å thick; the limit is {limits.TOTAL_THICKNESS:g} Å."
        )
    sld = slabs[:, 1] + 1j * slabs[:, 2]
    steps = float(np.abs(sld[1:] - sld[:-1]).sum())
    highest = float(np.abs(sld - sld[0]).max())
    if slabs.shape[1] > 4:
        steps, highest = (
            steps + 2 * float(np.abs(slabs[:, 4]).sum()),
            highest + float(np.abs(slabs[:, 4]).max()),
        )
    # By the Born approximation, the amplitude is at most 4π Σ|Δρ| / q².
    strong_below = math.sqrt(4e-6 * math.pi * max(steps / _STRONG, 7 * highest) * margin)
    # Rounding up lets one cached rule serve a whole stretch of a drag.
    layout = _layout(points, _rounded_up(thickness, 50), _rounded_up(strong_below, 1e-3), margin)
    edge = critical_edge(slabs)
    if not layout.panels.size or edge < layout.panels[0, 0] / 2:
        edge = 0.0
    rule = _assemble(layout, _refined(_panels_about(layout, edge), edge, slabs).tobytes(), edge)
    if rule.columns.size > _HEAVY_RULE and _assemble.cache_info().currsize > 3:
        _assemble.cache_clear()  # it counts entries, and a full set of these would take gigabytes
    return rule


def _rounded_up(value: float, least: float) -> float:
    return float(least * 1.1 ** math.ceil(math.log(max(value / least, 1), 1.1)))


@dataclass(frozen=True, eq=False)
class _Layout:
    """The part of a rule that does not depend on the details of the slabs."""

    points: Points
    strong: Indices  # the points that reach the region of strong reflection
    panels: Floats  # (low, high) in q, covering those points
    nodes: Floats  # for all the other points
    lengths: Floats
    first: Indices
    counts: Indices


@lru_cache(maxsize=32)
def _layout(points: Points, thickness: float, strong_below: float, margin: float) -> _Layout:
    q, sigma = points.q, points.sigma
    is_sharp = sigma <= _SHARP * q
    is_strong = ~is_sharp & (q - 3 * sigma < strong_below) | (q < (REACH + 1) * sigma)
    first, counts = np.zeros(q.size, np.intp), np.ones(q.size, np.intp)
    nodes, lengths = [q[is_sharp]], [np.zeros(is_sharp.sum())]
    first[is_sharp] = np.arange(nodes[0].size)
    weak = np.flatnonzero(~is_sharp & ~is_strong)
    if weak.size:
        relative = sigma[weak] / q[weak]
        # Points of much finer resolution get a grid of their own, and do not burden the rest.
        classes = np.floor(np.log(relative / relative.min()) / math.log(3))
        for members in (weak[classes == each] for each in np.unique(classes)):
            grid = _trapezoid(q[members], sigma[members], thickness, strong_below, margin)
            first[members], counts[members] = grid[2] + sum(map(len, nodes)), grid[3]
            nodes.append(grid[0])
            lengths.append(grid[1])
    strong = np.flatnonzero(is_strong)
    panels = _panels(q[strong], sigma[strong], thickness, margin)
    return _Layout(points, strong, panels, np.hstack(nodes), np.hstack(lengths), first, counts)


def _trapezoid(
    q: Floats, sigma: Floats, thickness: float, strong_below: float, margin: float
) -> tuple[Floats, Floats, Indices, Indices]:
    """Nodes at whole values of a·q + b·ln q: dense enough for both the fringes and the Gaussian."""
    a = thickness / (2 * math.pi)
    b = (_GAUSSIAN_BAND * min(margin, 1.3) / (sigma / q).min() + thickness * strong_below) / (
        2 * math.pi
    )
    low, high = (a * end + b * np.log(end) for end in (q - REACH * sigma, q + REACH * sigma))
    counts = (np.floor(high) - np.ceil(low)).astype(np.intp) + 1
    start = np.ceil(low).astype(np.intp)
    used = np.unique(_runs(start, counts))
    nodes = wrightomega(used / b + math.log(a / b)) * b / a
    return nodes, 1 / (a + b / nodes), np.searchsorted(used, start), counts


def _panels(q: Floats, sigma: Floats, thickness: float, margin: float) -> Floats:
    """Intervals that cover every Gaussian, each no wider than Gauss-Legendre can integrate."""
    order = np.argsort(q - REACH * sigma)
    low, high = np.maximum(q - REACH * sigma, 0)[order], (q + REACH * sigma)[order]
    widths = (1 / (margin / (_PANEL_WIDTH * sigma) + thickness / _PANEL_PHASE))[order]
    _refuse_if_too_many(float(((high - low) / widths).sum()) * _ORDER)
    reached = np.maximum.accumulate(high)
    panels, position = [], 0.0
    while (done := int(np.searchsorted(reached, position, "right"))) < low.size:
        position = max(position, low[done])
        ahead = slice(done, int(np.searchsorted(low, position + widths[done], "right")))
        ends = np.maximum(low[ahead], position + widths[ahead])
        end = min(ends[high[ahead] > position].min(), reached[ahead.stop - 1])
        panels.append((position, end))
        position = end
    return np.array(panels).reshape(-1, 2)


@lru_cache(maxsize=32)
def _panels_about(layout: _Layout, edge: float) -> Floats:
    """The panels in u, where q = edge + u·|u|. In u, the edge's square-root cusp is smooth."""
    offsets = layout.panels - edge
    panels = np.sign(offsets) * np.sqrt(np.abs(offsets))
    # The map squeezes one end of a panel that is near the edge, so halve it for the other end.
    near = np.abs(offsets).min(axis=1) < np.diff(offsets)[:, 0] / 2
    across = panels[:, 0] * panels[:, 1] < 0
    panels = _split(panels, across, np.zeros(across.sum()))
    near = np.concatenate([near[~across], np.ones(2 * across.sum(), bool)])
    return _split(panels, near, panels[near].mean(axis=1))


def _split(panels: Floats, which: np.ndarray, at: Floats) -> Floats:
    """The other panels first, then the two parts of each chosen one."""
    lower, upper = panels[which], panels[which]
    lower[:, 1] = upper[:, 0] = at
    return np.concatenate([panels[~which], lower, upper])


def _spread(panels: Floats, abscissae: Floats) -> Floats:
    return panels[:, :1] + (panels[:, 1:] - panels[:, :1]) * ((abscissae + 1) / 2)


def _refined(panels: Floats, edge: float, slabs: Floats) -> Floats:
    """Halve each panel until a polynomial describes R on it. Resonances can be very narrow."""
    finished = []
    for _ in range(_PANEL_SPLITS):
        u = _spread(panels, _PROBES).ravel()
        r = unsmeared(edge + u * np.abs(u), [slabs]).reshape(-1, _PROBES.size)
        mean, *highest = np.abs(r @ _TO_LEGENDRE).T
        rough = highest[0] + highest[1] > _PANEL_TOLERANCE * mean + 1e-20
        if not rough.any():
            break
        _refuse_if_too_many(r.size * 20)
        finished.append(panels[~rough])
        panels = panels[rough]
        panels = _split(panels, rough[rough], (panels[:, 0] + panels[:, 1]) / 2)
    return np.concatenate([*finished, panels])


@lru_cache(maxsize=32)
def _assemble(layout: _Layout, panel_bytes: bytes, edge: float) -> Rule:
    panels = np.sort(np.frombuffer(panel_bytes).reshape(-1, 2), axis=0)
    u = _spread(panels, _ABSCISSAE)
    nodes = (edge + u * np.abs(u)).ravel()
    lengths = (np.abs(u) * np.diff(panels) * _GAUSS_WEIGHTS).ravel()
    q, reach = layout.points.q[layout.strong], REACH * layout.points.sigma[layout.strong]
    first, counts = layout.first + nodes.size, layout.counts.copy()
    first[layout.strong] = np.searchsorted(nodes, q - reach)
    counts[layout.strong] = np.searchsorted(nodes, q + reach) - first[layout.strong]
    return Rule(
        layout.points,
        np.concatenate([nodes, layout.nodes]),
        np.concatenate([np.maximum(lengths, 1e-300), layout.lengths]),
        _runs(first, counts),
        np.concatenate([[0], np.cumsum(counts)]),
        nodes.size,
        edge,
    )


def _runs(first: Indices, counts: Indices) -> Indices:
    """first[0], first[0] + 1, … for counts[0] numbers; then the same for each later pair."""
    ends = np.cumsum(counts)
    _refuse_if_too_many(ends[-1])
    return np.arange(ends[-1]) + np.repeat(first - ends + counts, counts)


def _refuse_if_too_many(weights: float) -> None:
    if weights > limits.SMEARING_WEIGHTS:
        raise InputError(
            f"Smearing would take {weights:.2g} weights; the limit is "
            f"{limits.SMEARING_WEIGHTS:.0e}. Use fewer points or a thinner sample."
        )
