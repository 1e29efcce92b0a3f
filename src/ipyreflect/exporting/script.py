"""A script that needs only refnx, and gives the model's curves."""

import keyword
import re
import textwrap

import numpy as np

from ..arrays import FWHM_PER_SIGMA, Floats
from ..engine.freeze import Freezer
from ..engine.freeze_series import freeze_series
from ..engine.problem import Curve, Problem
from ..engine.series_forward import SeriesForward
from ..errors import InputError
from ..model.experiment import Experiment
from ..model.kinetics import Kinetics
from ..model.measurement import Measurement, Run
from ..model.node import batch
from ..model.parameter import Parameter
from ..model.sample import Sample
from ..model.term import Term, number

_HEAD = '''"""A reflectivity model for refnx, exported from ipyreflect.

refnx takes the resolution of each point as a FWHM, and cuts its Gaussian at 3.5 sigma.
"""

import numpy as np
from refnx.analysis import Parameter, possibly_create_parameter
from refnx.reflect import SLD, ReflectModel, Slab, Structure


def tied(name, formula, *sources):
    parameter = Parameter(0, name)
    parameter.set_constraint(lambda *given: formula(*map(float, given)), args=sources)
    return parameter


def slab(name, thickness, sld, absorption, roughness, solvent=0):
    material = SLD([possibly_create_parameter(sld), possibly_create_parameter(absorption)], name)
    return Slab(thickness, material, roughness, name, solvent)


def curve(run):
    """An unpolarised beam sees the mean of a magnetic sample's two models."""
    return np.mean([model(run["q"], x_err=run["dq"]) for model in run["models"]], axis=0)

'''
_TAIL = """
curves = {name: curve(run) for name, run in runs.items()}

if __name__ == "__main__":
    for name, run in runs.items():
        print("#", ascii(name))
        for q, r in zip(run["q"], curves[name]):
            print(f"{q:.8g} {r:.8g}")
"""
_RESERVED = {
    "np",
    "tied",
    "slab",
    "curve",
    "curves",
    "runs",
    "run",
    "name",
    "q",
    "r",
    "float",
    "map",
    "zip",
}
_RESERVED |= {
    "Parameter",
    "SLD",
    "ReflectModel",
    "Slab",
    "Structure",
    "print",
    "ascii",
    "possibly_create_parameter",
}
_FUNCTIONS = {"min": "minimum", "max": "maximum"}


def refnx_script(model: Experiment) -> str:
    """Our own samples keep their parameters and links. Others become slabs with fixed numbers."""
    with batch:
        if model.sample.flips_spins:
            raise InputError("A sample with a magnetic_angle has no plain refnx model.")
        script = _Script()
        if isinstance(model, Kinetics):
            script.add_frames(model)
        else:
            runs = model.runs or {"sample": Measurement(1, 0, q=np.geomspace(0.005, 0.3, 200))}
            problem = Freezer(model).problem(runs)
            for curve, run in zip(problem.curves, runs.values(), strict=True):
                script.add_run(model, problem, curve, run)
        return "\n".join([_HEAD, *script.parameters, "", "runs = {}", *script.runs, _TAIL])


def _array(values: Floats) -> str:
    lines = textwrap.wrap(", ".join(map(repr, values.tolist())), 88)
    return "np.array([\n" + "".join(f"        {line}\n" for line in lines) + "    ])"


def _slab(name: str, values: list[str]) -> str:
    return f"slab({name!a}, {', '.join(values)})"


class _Script:
    def __init__(self) -> None:
        self.parameters: list[str] = []
        self.runs: list[str] = []
        self._names: dict[Parameter | Term, str] = {}

    def add_run(self, model: Experiment, problem: Problem, curve: Curve, run: Run) -> None:
        sample, values = model.sample, problem.values
        if isinstance(sample, Sample):
            own = getattr(run, "contrast", None) if isinstance(run, Measurement) else None
            solvent = (
                (model.setting(run, "contrast") or sample.solvent).term
                if own is None
                else number(own)
            )
            signs = (
                {"up": [1], "down": [-1], None: [1, -1]}[run.spin] if sample.is_magnetic else [0]
            )
            stacks = [self._slabs(sample, solvent, run.bare, sign) for sign in signs]
            settings = [self._of(model.setting(run, name)) for name in ("scale", "background")]  # type: ignore[arg-type]
        else:
            stacks = [_fixed(problem.stacks[stack](values[None])[0]) for stack, _ in curve.parts]
            settings = list(map(repr, values[[curve.scale, curve.background]].tolist()))
        self._add(curve.label, curve, values, stacks, settings)

    def add_frames(self, kinetics: Kinetics) -> None:
        problem = freeze_series(kinetics)
        whole, values = problem.curves[0], problem.values
        frames = problem.in_time(values[None])
        parts = [SeriesForward(problem).frame_slabs(stack, frames)[0] for stack, _ in whole.parts]
        settings = list(map(repr, values[[whole.scale, whole.background]].tolist()))
        for frame in np.unique(problem.frame):
            stacks = [_fixed(slabs[frame]) for slabs in parts]
            label = f"frame {frame}, t = {problem.times[frame]:g}"
            self._add(label, whole.subset(problem.frame == frame), values, stacks, settings)

    def _add(
        self, label: str, curve: Curve, values: Floats, stacks: list[list[str]], settings: list[str]
    ) -> None:
        offset = 0.0 if curve.q_offset is None else float(values[curve.q_offset])
        widths = curve.sigma(values) * FWHM_PER_SIGMA
        lines = [f"runs[{label!a}] = {{", '    "models": [']
        for slabs in stacks:
            lines += ["        ReflectModel(", "            Structure(["]
            lines += [f"                {slab}," for slab in slabs]
            options = (
                f"scale={settings[0]}, bkg={settings[1]}, q_offset={offset!r}, dq=0, quad_order=301"
            )
            lines += ["            ]),", f"            {options},", "        ),"]
        lines += ["    ],", f'    "dq": {_array(widths) if widths.any() else None},']
        columns = {"q": curve.q, "r": curve.r, "dr": curve.dr}
        lines += [f'    "{name}": {_array(c)},' for name, c in columns.items() if c is not None]
        self.runs += [*lines, "}"]

    def _slabs(self, sample: Sample, solvent: Term, bare: bool, sign: int) -> list[str]:
        slabs = []
        for row in sample.rows(solvent, bare=bare):
            row = row._replace(sld=row.sld + number(sign) * row.magnetic_sld) if sign else row
            fields = [
                self._value(getattr(row, name), f"{row.label}.{name}") for name in row._fields[1:6]
            ]
            slabs.append(_slab(row.label, fields))
        return slabs

    def _variable(self, key: Parameter | Term, name: str) -> str:
        variable = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_") or "value"
        variable = f"p_{variable}" if variable[0].isdigit() else variable
        while (
            variable in _RESERVED or keyword.iskeyword(variable) or variable in self._names.values()
        ):
            variable += "_"
        self._names[key] = variable
        return variable

    def _of(self, parameter: Parameter) -> str:
        if parameter not in self._names:
            if parameter.source:
                made = self._tied(parameter.source.term, parameter.name)
            else:
                low, high = (
                    repr(end).replace("inf", "np.inf") for end in map(float, parameter.bounds)
                )
                free = f", ({low}, {high}), vary=True" if parameter.free else ""
                made = f"Parameter({parameter.value!r}, {parameter.name!a}{free})"
            self.parameters.append(f"{self._variable(parameter, parameter.name)} = {made}")
        return self._names[parameter]

    def _value(self, term: Term, name: str) -> str:
        if term.operation in ("number", "reference"):
            return self._formula(term)
        if term not in self._names:
            made = self._tied(term, name)
            self.parameters.append(f"{self._variable(term, name)} = {made}")
        return self._names[term]

    def _tied(self, term: Term, name: str) -> str:
        sources = ", ".join(map(self._of, dict.fromkeys(term.references())))
        return f"tied({name!a}, lambda {sources}: {self._formula(term)}, {sources})"

    def _formula(self, term: Term) -> str:
        if term.operation == "number":
            return repr(term.operands[0]).replace("inf", "np.inf")
        if term.operation == "reference":
            return self._of(term.operands[0])
        operands = list(map(self._formula, term.operands))
        if term.operation.isidentifier():
            return f"np.{_FUNCTIONS.get(term.operation, term.operation)}({', '.join(operands)})"
        return f"({operands[0]} {term.operation} {operands[1]})"


def _fixed(slabs: Floats) -> list[str]:
    return [_slab(f"slab {n}", list(map(repr, row))) for n, row in enumerate(slabs[:, :4].tolist())]
