"""How parameters change with time, or with exposure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .holder import Holder
from .kinds import Kind
from .parameter import Parameter
from .traits import checked_number, checked_whole

#: From the law's values (rows × parameters) and clocks (rows × frames) to rows × frames × targets.
Course = Callable[[Floats, Floats], Floats]


class Law(Holder):
    """Drives its `targets`, which are parameters of a sample. Its own parameters start free."""

    def __init__(self, *targets: Parameter) -> None:
        super().__init__()
        if not targets or not all(isinstance(target, Parameter) for target in targets):
            raise InputError(
                'A law needs the parameter that it drives, such as sample["film"].sld.'
            )
        self._targets = targets

    @property
    def targets(self) -> tuple[Parameter, ...]:
        return self._targets

    def course(self) -> Course:
        """The law as a function of numbers alone."""
        raise NotImplementedError

    def describe(self, trait: str) -> str:
        return f"{self._targets[0].name}.{trait}"

    def _add(self, label: str, value: float, kind: Kind, ends: Any = None) -> None:
        self._own[label] = Parameter(label, value, kind=kind, owner=self, free=True, range=ends)

    def _level(self, label: str, value: float | None) -> None:
        """A parameter of the target's own kind."""
        target = self._targets[0]
        start = target.value if value is None else value
        self._add(
            label,
            start,
            target.kind,
            target.range if target.range[0] <= start <= target.range[1] else None,
        )

    def _positive(self, label: str, value: float, unit: str = "", ends: Any = None) -> None:
        size = checked_number(self.describe(label), value, 1e-300)
        self._add(
            label,
            size,
            Kind(unit, size * 1e-6, math.inf, span=2 * size, linear_over=size / 10),
            ends,
        )

    def __getattr__(self, name: str) -> Parameter:
        if name not in vars(self).get("_own", ()):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")
        return self._own[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_own", ()):
            self._own[name].value = value
        else:
            super().__setattr__(name, value)

    def __repr__(self) -> str:
        values = ", ".join(f"{label}={p.value:g}" for label, p in self._own.items())
        return f"{type(self).__name__}({self._targets[0].name}, {values})"


def _general(value: float, unit: str = "") -> Kind:
    size = abs(value) or 1.0
    return Kind(unit, span=2 * size, linear_over=size / 10)


@dataclass(frozen=True)
class _Formula:
    function: Callable[..., Floats]

    def __call__(self, values: Floats, clock: Floats) -> Floats:
        return self.function(clock, *values.T[..., None])[..., None]


def _power(t: Floats, initial: Floats, rate: Floats, exponent: Any = 1) -> Floats:
    return initial + rate * t**exponent


def _approach(t: Floats, initial: Floats, final: Floats, tau: Floats, exponent: Any = 1) -> Floats:
    return final + (initial - final) * np.exp(-((t / tau) ** exponent))


class Linear(Law):
    """initial + rate · t. `initial` defaults to the target's value."""

    def __init__(self, target: Parameter, rate: float, initial: float | None = None) -> None:
        super().__init__(target)
        self._level("initial", initial)
        self._add("rate", rate, _general(checked_number(self.describe("rate"), rate)))
        self._finish()

    def course(self) -> Course:
        return _Formula(_power)


class PowerLaw(Linear):
    """initial + rate · t^exponent."""

    def __init__(
        self, target: Parameter, rate: float, exponent: float, initial: float | None = None
    ) -> None:
        super().__init__(target, rate, initial)
        self._positive("exponent", exponent)
        self._finish()


class Relaxation(Law):
    """From `initial` towards `final` as exp(-t / tau)."""

    def __init__(
        self, target: Parameter, final: float, tau: float, initial: float | None = None
    ) -> None:
        super().__init__(target)
        self._level("initial", initial)
        self._level("final", final)
        self._positive("tau", tau)
        self._finish()

    def course(self) -> Course:
        return _Formula(_approach)


class Avrami(Relaxation):
    """From `initial` towards `final` as exp(-(t / tau)^exponent)."""

    def __init__(
        self,
        target: Parameter,
        final: float,
        tau: float,
        exponent: float = 2,
        initial: float | None = None,
    ) -> None:
        super().__init__(target, final, tau, initial)
        self._positive("exponent", exponent)
        self._finish()


@dataclass(frozen=True)
class _Interpolation:
    times: tuple[float, ...]

    def __call__(self, values: Floats, clock: Floats) -> Floats:
        from scipy.interpolate import CubicSpline

        basis = CubicSpline(self.times, np.eye(len(self.times)), bc_type="natural")
        inside = np.clip(clock, self.times[0], self.times[-1])
        weights = basis(inside) + basis(inside, 1) * (clock - inside)[..., None]  # straight beyond
        return weights @ values[..., None]


class Spline(Law):
    """A smooth curve through free `values` at fixed `times`, for when no law is known."""

    def __init__(
        self, target: Parameter, times: Sequence[float], values: Sequence[float] | None = None
    ) -> None:
        super().__init__(target)
        self._times = tuple(checked_number("A spline's time", time) for time in times)
        checked_whole("The number of a spline's times", len(self._times), 2, 100)
        if min(np.diff(self._times)) <= 0 or (values is not None and len(values) != len(times)):
            raise InputError("A spline needs rising times, and one value for each.")
        for index in range(len(self._times)):
            self._level(f"knot{index + 1}", None if values is None else values[index])
        self._finish()

    @property
    def times(self) -> tuple[float, ...]:
        return self._times

    def course(self) -> Course:
        return _Interpolation(self._times)


@dataclass(frozen=True)
class _UsersCourse:
    function: Callable[..., Any]
    names: tuple[str, ...]
    targets: int
    integrate: bool

    def __call__(self, values: Floats, clock: Floats) -> Floats:
        rows = [
            dict(zip(self.names, row[-len(self.names) :].tolist(), strict=True))
            if self.names
            else {}
            for row in values
        ]
        try:
            if self.integrate:
                return self._integrated(values[:, : self.targets], rows, clock)
            results = [self.function(t, **named) for t, named in zip(clock, rows, strict=True)]
            columns = [[r] if self.targets == 1 else r for r in results]
            stacked = [[np.broadcast_to(c, clock.shape[1:]) for c in each] for each in columns]
            return (
                np.array(stacked, dtype=np.float64)
                .reshape(len(rows), self.targets, -1)
                .transpose(0, 2, 1)
            )
        except Exception as error:  # the user's function can raise anything
            raise InputError(f"The law's function failed: {error!r}") from error

    def _integrated(self, initial: Floats, rows: list[dict[str, float]], clock: Floats) -> Floats:
        from scipy.integrate import solve_ivp

        def slopes(t: float, y: Floats) -> Floats:
            states = zip(y.reshape(initial.shape), rows, strict=True)
            return np.ravel(
                [self.function(t, s if self.targets > 1 else s[0], **named) for s, named in states]
            )

        # As one system, all rows take the same steps, and so their differences are smooth.
        end = max(float(clock.max()), 1e-12)
        solved = solve_ivp(
            slopes, (0, end), initial.ravel(), dense_output=True, rtol=1e-7, atol=1e-9
        )
        if not solved.success:
            return np.full((*clock.shape, self.targets), np.nan)
        return np.array(
            [solved.sol(t).reshape(*initial.shape, -1)[row].T for row, t in enumerate(clock)]
        )


class Function(Law):
    """`function(t, **parameters)` for an array t gives the target, or one array for each target."""

    _integrates = False

    def __init__(
        self,
        targets: Parameter | Sequence[Parameter],
        function: Callable[..., Any],
        **parameters: float,
    ) -> None:
        super().__init__(*(targets if isinstance(targets, Sequence) else [targets]))
        self._function, self._names = function, tuple(parameters)
        for count, target in enumerate(self._targets if self._integrates else ()):
            self._add(
                "initial" + (str(count + 1) if count else ""),
                target.value,
                target.kind,
                target.range,
            )
        for label, value in parameters.items():
            self._add(label, value, _general(checked_number(self.describe(label), value)))
        self._finish()

    @property
    def function_name(self) -> str:
        return getattr(self._function, "__name__", repr(self._function))

    def course(self) -> Course:
        return _UsersCourse(self._function, self._names, len(self._targets), self._integrates)


class RateEquations(Function):
    """`function(t, y, **parameters)` gives dy/dt, where y is the target or the array of targets."""

    _integrates = True
