"""Measured (or simulated) reflectivity."""

from collections.abc import Mapping
from typing import Any, Self

from numpy.typing import ArrayLike

from ..arrays import FWHM_PER_SIGMA
from ..errors import InputError
from ..tables import Table, Tabular, figures
from . import kinds
from .history import all_or_nothing
from .holder import Quantity
from .link import Link
from .measurement import Run
from .node import batch
from .parameter import Parameter
from .traits import Choice, Column, Flag, Many, Maybe, Number, QColumn, checked_choice


class Setting(Parameter):
    """A data set's parameter. It has the experiment's value until it is set, freed or linked."""

    inherited = Flag()

    def __init__(self, name: str, value: float | None, *, default: float, **settings: Any) -> None:
        super().__init__(name, default if value is None else value, **settings)
        self._trait_values["inherited"] = value is None

    def __setattr__(self, name: str, value: Any) -> None:
        if self._ready and name in ("value", "free", "range", "prior"):
            with all_or_nothing(self):
                self.inherited = False
                super().__setattr__(name, value)
        else:
            super().__setattr__(name, value)

    def follow(self, link: Link) -> None:
        with all_or_nothing(self):
            self.inherited = False
            super().follow(link)

    def inherit(self) -> Self:
        """Go back to the experiment's value."""
        with batch:
            self.assign({"inherited": True, "free": False, "held": False, "source": None})
            for holder in self.holders():
                holder.refresh()
        return self


class Dataset(Tabular, Run):
    """Reflectivity `r` ± `dr` at each `q` (1/Å). `dq` is one sigma in q for each point.

    `scale`, `background`, `contrast` and `resolution` (% FWHM; it overrides `dq`) are
    this set's own parameters; one that is not given follows the experiment. `incident` and
    `counts` are the incident and reflected counts of each bin, and `minutes` the time they took.
    """

    q = QColumn()
    r = Column()
    dr = Maybe(Column(negative=False))
    dq = Maybe(Column(negative=False))
    incident = Maybe(Column(negative=False))
    minutes = Maybe(Number(0, 1e9, "min"))
    #: What the file's resolution column was taken to be. `read_dq_as` changes it.
    dq_convention: Choice[str | None] = Choice(None, "sigma", "FWHM")
    notes = Many(str)
    scale = Quantity(kinds.SCALE)
    background = Quantity(kinds.BACKGROUND)
    resolution = Quantity(kinds.RESOLUTION)
    contrast = Quantity(kinds.SLD)

    def __init__(
        self,
        q: ArrayLike,
        r: ArrayLike,
        dr: ArrayLike | None = None,
        dq: ArrayLike | None = None,
        *,
        name: str = "",
        scale: float | None = None,
        background: float | None = None,
        resolution: float | None = None,
        contrast: float | None = None,
        spin: str | None = None,
        bare: bool = False,
        model: int = 0,
        incident: ArrayLike | None = None,
        minutes: float | None = None,
    ) -> None:
        super().__init__(name, spin, bare, model)
        self.q, self.r, self.dr, self.dq = q, r, dr, dq
        self.incident, self.minutes = incident, minutes
        self.dq_convention, self.notes = None, ()
        self._create("scale", scale, Setting, default=1)
        self._create("background", background, Setting, default=0)
        self._create("resolution", resolution, Setting, default=0)
        self._create("contrast", contrast, Setting, default=0)
        self._finish()

    @property
    def counts(self) -> Any:
        """The reflected counts of each bin, or None where they are not known."""
        return None if self.incident is None else (self.r * self.incident).round(6)

    @property
    def uses_dq(self) -> bool:
        """False without a `dq`, or once this set has been given a resolution of its own."""
        overridden = isinstance(self.resolution, Setting) and not self.resolution.inherited
        return self.dq is not None and not overridden

    @property
    def resolution_note(self) -> str:
        """Which resolution is in force, and where it comes from."""
        if self.uses_dq:
            read_as = {"sigma": ", read as one sigma", "FWHM": ", read as a FWHM", None: ""}
            return f"Resolution: its dq column{read_as[self.dq_convention]}."
        inherited = isinstance(self.resolution, Setting) and self.resolution.inherited
        amount = f"{figures(self.resolution.value)} % FWHM"
        if inherited and not self._parents:
            return "Resolution: the experiment's."
        return f"Resolution: the experiment's, {amount}." if inherited else f"Resolution: {amount}."

    def read_dq_as(self, convention: str) -> None:
        """Take the file's resolution column as "sigma" or as "FWHM" after all."""
        convention = checked_choice("The convention", convention, ("sigma", "FWHM"))
        if self.dq is None:
            raise InputError(f"{self.describe('dq')} is missing, so it has no convention.")
        if convention != (self.dq_convention or "sigma"):
            with batch:
                self.dq = self.dq * FWHM_PER_SIGMA ** (1 if convention == "sigma" else -1)
                self.dq_convention = convention

    def share(self, parameters: Mapping[str, Parameter]) -> None:
        """Use a refnx model's scale, background and the like in the place of this set's own."""
        self._own.update(parameters)
        self._adopt()

    def check(self) -> None:
        for name in ("r", "dr", "dq", "incident"):
            column = getattr(self, name)
            if column is not None and column.size != self.q.size:
                raise InputError(
                    f"{self.describe(name)} has {column.size} values for {self.q.size} of q."
                )

    def __len__(self) -> int:
        return self.q.size

    def table(self) -> Table:
        columns = {"q (Å⁻¹)": self.q, "R": self.r, "dR": self.dr, "dq (Å⁻¹, 1σ)": self.dq}
        present = {label: column for label, column in columns.items() if column is not None}
        size = len(self)
        shown = range(size) if size <= 7 else [0, 1, 2, None, size - 2, size - 1]
        rows = [["…" if i is None else figures(c[i], 5) for c in present.values()] for i in shown]
        title = f"{self.name or 'Dataset'}: {size} points. {self.resolution_note}"
        return Table(list(present), rows, [title, *self.notes])
