"""From parameter values to slabs, for a user's refnx structures, which are left as they were."""

import io
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from types import FunctionType
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..model.node import MODEL_LOCK
from ..model.refnx_parameter import LinkConstraint

_SELF_CONTAINED = {"refnx", "numpy", "scipy", "periodictable", "builtins", "copyreg", "collections"}
_SELF_CONTAINED |= {"operator", "_operator", LinkConstraint.__module__.partition(".")[0]}


class _UsersCodeError(Exception):
    pass


class _LibraryPickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        is_code = isinstance(thing, type | FunctionType)
        if is_code and str(thing.__module__).partition(".")[0] not in _SELF_CONTAINED:
            raise _UsersCodeError
        return NotImplemented


class Workspace:
    """Structures whose parameters can be set to trial values.

    They are a copy where that is safe. A user's own function or component might read the original
    parameters even from a copy, so then the originals are borrowed and their values put back.
    """

    def __init__(self, structures: list[Any], parameters: Mapping[int, Any]) -> None:
        settable = {i: p for i, p in parameters.items() if p.constraint is None}
        self.columns = list(settable)
        contents = (structures, list(settable.values()), dict(parameters))
        try:
            buffer = io.BytesIO()
            _LibraryPickler(buffer).dump(contents)
            contents, self.borrowed = pickle.loads(buffer.getvalue()), False
        except (_UsersCodeError, pickle.PicklingError, TypeError, AttributeError):
            self.borrowed = True
        self.structures, self.parameters, self.by_column = contents

    @contextmanager
    def lent(self) -> Iterator[None]:
        with MODEL_LOCK if self.borrowed else nullcontext():
            before = [parameter.value for parameter in self.parameters]
            try:
                yield
            finally:
                self.set(before)

    def set(self, values: Sequence[float]) -> None:
        for parameter, value in zip(self.parameters, values, strict=True):
            parameter.value = value


class RefnxStack:
    """One structure. `replaced` maps a parameter's column to the column that stands in for it."""

    def __init__(self, workspace: Workspace, model: int, replaced: Mapping[int, int]) -> None:
        self.labels: Sequence[str] = ()
        self.workspace, self._model = workspace, model
        self._columns = [replaced.get(column, column) for column in workspace.columns]

    def __call__(self, values: Floats) -> Sequence[Floats]:
        structure, stacks = self.workspace.structures[self._model], []
        with self.workspace.lent():
            for row in values[:, self._columns].tolist():
                self.workspace.set(row)
                try:
                    slabs = np.array(structure.slabs()[:, :4], dtype=np.float64, order="C")
                except Exception as error:  # a user's component can raise anything
                    raise InputError(f"The refnx structure has no slabs here: {error!r}") from error
                slabs[0, [0, 3]] = slabs[-1, 0] = 0  # refnx ignores these
                stacks.append(slabs)
        return stacks


class RefnxConstraint:
    """The value of a parameter that refnx constrains."""

    def __init__(self, workspace: Workspace, column: int) -> None:
        self._workspace, self._column = workspace, column

    def of_rows(self, values: Floats) -> Floats:
        workspace, results = self._workspace, []
        with workspace.lent():
            for row in values[:, workspace.columns].tolist():
                workspace.set(row)
                results.append(workspace.by_column[self._column].value)
        return np.array(results, dtype=np.float64)
