"""The Uncertainty and Confidence ellipses panels."""

from collections.abc import Mapping

import numpy as np

from ..analysis.fisher import Information
from ..arrays import Floats
from ..model.parameter import Parameter
from ..tables import plus_minus
from .edits import Editor
from .protocol import Estimate, UncertaintyPart


def uncertainty_part(
    info: Information,
    pinned: Information | None,
    doubt: Mapping[str, str],
    parameters: Mapping[str, Parameter],
    editor: Editor,
    widening: float = 1,
    *,
    with_values: bool = False,
) -> UncertaintyPart:
    def array(values: Mapping[str, float] | None) -> Floats:
        return np.array([] if values is None else [values.get(name, np.nan) for name in info.names])

    pair_sigma, pair_correlation = info.conditional_pairs
    return UncertaintyPart(
        parameters=[
            Estimate(
                id=editor.id_of(parameters[name]) if name in parameters else name,
                name=name,
                unit=info.units[name],
                value=info.values[name],
                determined=info.determined[name],
                doubt=doubt.get(name, ""),
            )
            for name in info.names
        ],
        readings=[
            plus_minus(info.values[name], info.sigma[name] * widening)
            for name in (info.names if with_values else ())
        ],
        sigma=array(info.sigma) * widening,
        conditional_sigma=array(info.conditional_sigma),
        pinned_sigma=array(pinned.sigma if pinned else None),
        pinned_conditional_sigma=array(pinned.conditional_sigma if pinned else None),
        correlation=info.correlation,
        pair_sigma=pair_sigma,
        pair_correlation=pair_correlation,
    )
