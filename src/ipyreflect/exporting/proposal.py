"""One page about a plan, for a beam-time proposal."""

import base64
import math
from collections.abc import Sequence
from html import escape

from ..analysis.fisher import Information
from ..analysis.planning.plan import run_sheet
from ..analysis.verdict import Verdict
from ..model.experiment import Experiment
from ..model.measurement import Measurement
from ..tables import Table, figures

_STYLE = """
@page { size: A4; margin: 15mm }
body { font: 9.5pt/1.35 system-ui, sans-serif; color: #212121; background: #fff;
       max-width: 180mm; margin: 1.5em auto }
h1 { font-size: 16pt; margin: 0 0 .2em } h2 { font-size: 11pt; margin: 1em 0 .3em }
table { border-collapse: collapse; width: 100% } img { width: 100%; margin-top: .8em }
th, td { padding: 1px 12px 1px 0; border-bottom: 1px solid #ddd } th { border-color: #212121 }
p { margin: .3em 0 } footer { margin-top: 1em; color: #555; font-size: 8.5pt }
"""
_METHOD = (
    "σ is one standard deviation, from the inverse of the Fisher information of Poisson counts, "
    "with all these parameters fitted together (after Durant et al., J. Appl. Cryst., 2021). "
    "Points with error bars are measured or simulated. Made with ipyreflect and refnx."
)


def proposal(
    experiment: Experiment, measurements: Sequence[Measurement], info: Information, svg: bytes
) -> str:
    """`info` is that of the data and these measurements."""
    doubts = Verdict(info).reasons
    rows = [
        (
            name,
            figures(info.values[name], 4),
            figures(sigma, 2)
            if info.determined[name] and math.isfinite(sigma)
            else "not determined",
            info.units[name],
            doubts[name] if info.determined[name] else "",
        )
        for name, sigma in info.sigma.items()
    ]
    minutes = sum(measurement.minutes for measurement in measurements)
    stack = " | ".join(dict.fromkeys(info.problem.stacks[-1].labels))
    facts = (
        f"{figures(minutes, 4)} min of counting ({figures(minutes / 60, 2)} h) on "
        f"{experiment.instrument.name}, with a resolution of "
        f"{figures(experiment.resolution.value)} % FWHM"
        f" and a background of {figures(experiment.background.value)}."
    )
    if experiment.data:
        facts += " The data that are measured already count too."
    picture = base64.b64encode(svg).decode()
    notes = "".join(f"<p>{escape(note)}</p>" for note in info.problem.notes)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Reflectometry plan</title><style>{_STYLE}</style>
<h1>Reflectometry plan</h1>
<p><b>{escape(stack)}</b></p><p>{escape(facts)}</p>
<img alt="Reflectivity and SLD profile" src="data:image/svg+xml;base64,{picture}">
<h2>Measurements</h2>{run_sheet(measurements).html()}
<h2>Expected uncertainties</h2>{Table(("parameter", "value", "σ", "unit", ""), rows).html()}
<footer>{notes}<p>{_METHOD}</p></footer>
</html>
"""
