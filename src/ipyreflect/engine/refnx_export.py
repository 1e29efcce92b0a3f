"""Our sample as a refnx Structure."""

from typing import Any

from ..errors import InputError, wrong_kind
from ..model.link import Link
from ..model.node import batch
from ..model.parameter import Parameter
from ..model.refnx_parameter import LinkConstraint, refnx_bounds
from ..model.sample import Sample
from ..model.term import Term, number
from ..model.traits import checked_choice, checked_number


def to_refnx(
    sample: Sample, *, contrast: float | None = None, spin: str | None = None, bare: bool = False
) -> Any:
    """An independent refnx Structure with the same names, ranges, priors and free parameters.

    Links, formulas and a bilayer's geometry become constraints. A magnetic sample needs a `spin`.
    """
    from refnx.analysis import Parameter as TheirParameter
    from refnx.reflect import SLD, Slab, Structure

    if not isinstance(sample, Sample):
        raise wrong_kind("Sample", sample)
    if sample.flips_spins:
        raise InputError("A sample with a magnetic_angle has no plain refnx Structure.")
    if sample.is_magnetic and spin is None:
        raise InputError('The sample is magnetic, so give spin="up" or spin="down".')
    sign = 1 if checked_choice("spin", spin or "up", ("up", "down")) == "up" else -1
    made: dict[Parameter | Term, Any] = {}

    def of_parameter(ours: Parameter) -> Any:
        if ours not in made:
            made[ours] = TheirParameter(ours.value, ours.name, vary=ours.free, units=ours.unit)
            if ours.source:
                constrain(made[ours], ours.source.term)
            else:
                made[ours].bounds = refnx_bounds(ours.bounds, ours.prior)
        return made[ours]

    def constrain(theirs: Any, term: Term) -> None:
        sources = tuple(map(of_parameter, term.references()))
        theirs.set_constraint(LinkConstraint(Link(term, ())), args=sources)

    def of_term(term: Term, name: str) -> Any:
        if term.operation == "reference":
            return of_parameter(term.operands[0])
        if term.operation == "number":
            return TheirParameter(term.operands[0], name)
        if term not in made:
            made[term] = TheirParameter(0, name)
            constrain(made[term], term)
        return made[term]

    with batch:
        sample.refresh()
        solvent = sample.solvent.term
        if contrast is not None:
            solvent = Parameter("contrast", checked_number("contrast", contrast)).term
        structure = Structure()
        for row in sample.rows(solvent, bare=bare):
            if sample.is_magnetic:
                row = row._replace(sld=row.sld + number(sign) * row.magnetic_sld)
            thickness, sld, isld, roughness, fraction = (
                of_term(getattr(row, field), f"{row.label}.{field}") for field in row._fields[1:6]
            )
            material = SLD(0, name=row.label)
            material.real, material.imag = sld, isld
            structure.append(Slab(thickness, material, roughness, row.label, fraction))
    return structure
