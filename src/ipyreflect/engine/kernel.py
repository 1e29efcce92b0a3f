"""The call into refnx's reflectivity kernel."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats

_CORES = min(
    len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8
)
# Interfaces × points that take about 0.15 ms, which is when another thread pays for its start.
_WORK_PER_THREAD = 5000
CHANNELS = ("up", "up-down", "down-up", "down")


@cache
def load_kernel() -> Any:
    """refnx's compiled module by itself.

    Importing it through refnx.reflect would load scipy.stats, numba and matplotlib, which takes two
    seconds. And any code can switch refnx.reflect.abeles to another back end.
    """
    package = find_spec("refnx")
    assert package
    assert package.origin
    folder = str(Path(package.origin).with_name("reflect"))
    spec = PathFinder.find_spec("refnx.reflect._creflect", [folder])
    assert spec
    assert spec.loader
    imported = spec.name in sys.modules
    spec.loader.exec_module(module := module_from_spec(spec))
    if not imported:  # or a later import would not make it an attribute of refnx.reflect
        sys.modules.pop(spec.name, None)
    return module


def unsmeared(q: Floats, stacks: Sequence[Floats]) -> Floats:
    """R at each q (a flat array, none negative), in one row for each array of slabs."""
    # The kernel refuses read-only arrays and misreads strided ones, so it gets copies.
    q, compiled = q.copy(), load_kernel()
    if q.size and len(stacks) and stacks[0].shape[1] > 4:
        return np.array([_polarised(q, slabs) for slabs in stacks])
    sizes = (
        [stacks.shape[1]] * len(stacks)
        if isinstance(stacks, np.ndarray)
        else list(map(len, stacks))
    )
    threads = min(_CORES, q.size * (sum(sizes) - len(sizes)) // _WORK_PER_THREAD)
    # The batched kernel starts a thread even for one, which costs as much as 50 single calls.
    if (threads > 1 or len(sizes) > 50) and len(sizes) > 1 and q.size and len(set(sizes)) == 1:
        return compiled.abeles_vectorised(q, np.array(stacks, order="C"), threads=max(threads, 1))
    result = np.empty((len(sizes), q.size))
    for row, slabs in enumerate(stacks if q.size else ()):
        result[row] = compiled.abeles(
            q, slabs.copy(), threads=threads if len(sizes) == 1 and threads else 1
        )
    return result


def _polarised(q: Floats, slabs: Floats) -> Floats:
    layers = slabs[:, :6].copy()
    layers[:, 5] += 90  # refnx has the guide field at 90°
    return load_kernel().gepore(q, layers, Aguide=270)[int(slabs[0, 6])]
