"""refnx objects in the place of a Sample, and the ways in which refnx could mislead us."""

import numpy as np
import pytest
from refnx.analysis import GlobalObjective, Objective, Parameter
from refnx.dataset import Data1D
from refnx.reflect import (
    SLD,
    LipidLeaflet,
    MagneticSlab,
    MixedReflectModel,
    ReflectModel,
    Spline,
    Tanh,
)
from scipy import stats

import brute_force
import ipyreflect as ir
from samples import stack, two_angles

Q = np.geomspace(0.01, 0.3, 40)


def two_films():
    top, bottom = SLD(4, name="top")(100, 2), SLD(8, name="bottom")(150, 2)
    top.thick.setp(vary=True, bounds=(50, 200))
    top.sld.real.vary = True
    return SLD(0, name="air") | top | bottom | SLD(2.047, name="Si")(0, 2)


def equivalent(*free):
    sample = stack([(4, 100, 2), (8, 150, 2)])
    for name, parameter in sample.parameters.items():
        parameter.free = name in free
    return sample


def sigma_by_brute_force(experiment, structure, parameter, step):
    problem, start = ir.fisher(experiment).problem, parameter.value
    q = np.hstack([curve.q for curve in problem.curves])
    curve = brute_force.convolution(q, q * 0.02 / brute_force.FWHM, structure.slabs()[:, :4], 1500)
    curves = []
    for value in (start - step, start):
        parameter.value = value
        curves.append(curve(structure.slabs()[:, :4]))
    return (
        np.sum(((curves[1] - curves[0]) / step) ** 2 * problem.incident / (curves[1] + 1e-6))
        ** -0.5
    )


def test_a_structure_gives_what_our_sample_gives_under_its_own_names():
    theirs = ir.fisher(two_angles(two_films()))
    ours = ir.fisher(two_angles(equivalent("layer1.thickness", "layer1.sld")))
    assert theirs.sigma == pytest.approx(
        {"top - thick": ours.sigma["layer1.thickness"], "top - sld": ours.sigma["layer1.sld"]},
        rel=1e-4,
    )


def test_edits_go_both_ways():
    structure = two_films()
    experiment = two_angles(structure)
    thickness = experiment.parameters["top - thick"]
    thickness.value = 120
    experiment.parameters["bottom - rough"].vary(1, 5)
    assert structure[1].thick.value == 120
    assert (structure[2].rough.vary, structure[2].rough.bounds.ub) == (True, 5)
    structure[1].thick.value = 90
    assert ir.fisher(experiment).values["top - thick"] == 90
    structure[1].thick.value = 80
    thickness.value = 90
    assert structure[1].thick.value == 90


def test_our_links_become_refnx_constraints():
    structure = two_films()
    experiment = two_angles(structure)
    linked = experiment.parameters["bottom - thick"].link("2 * `top - thick`")
    structure[1].thick.value = 60
    assert structure[2].thick.value == 120
    linked.unlink()
    assert structure[2].thick.constraint is None
    assert structure[2].thick.value == 120


@pytest.mark.parametrize("kind", ["expression", "arguments", "closure", "closure over a slab"])
def test_constraints_keep_their_dependence_and_values_are_left_alone(kind):
    structure = two_films()
    slab, top, bottom = structure[1], structure[1].thick, structure[2].thick
    if kind == "expression":
        bottom.constraint = 250 - top
    elif kind == "arguments":
        bottom.set_constraint(lambda other: 250 - other.value, args=(top,))
    elif kind == "closure":
        bottom.set_constraint(lambda: 250 - top.value)
    else:
        bottom.set_constraint(lambda: 250 - slab.thick.value)
    before = np.array(structure.parameters).tolist()
    ours = equivalent("layer1.thickness", "layer1.sld")
    ours["layer2"].thickness.link("250 - layer1.thickness")
    experiment = two_angles(structure)
    expected = ir.fisher(two_angles(ours)).sigma["layer1.thickness"]
    assert ir.fisher(experiment).sigma["top - thick"] == pytest.approx(expected, rel=1e-4)
    ir.simulate(experiment)
    assert np.array(structure.parameters).tolist() == before
    with pytest.raises(ir.InputError, match="constraint"):
        experiment.parameters["bottom - thick"].value = 1


def test_a_parameter_that_only_a_constraint_knows_is_found():
    structure, total = two_films(), Parameter(25, "total (nm)", vary=True)
    structure[2].thick.constraint = 10 * total - structure[1].thick
    expected = ir.fisher(two_angles(equivalent("layer2.thickness"))).sigma["layer2.thickness"]
    assert ir.fisher(two_angles(structure)).conditional_sigma["total (nm)"] == pytest.approx(
        expected / 10, rel=1e-4
    )


def test_a_lipid_leaflet_in_two_contrasts():
    def monolayer(water):
        leaflet = LipidLeaflet(56, 6.01e-4, 319, 9, -2.92e-4, 782, 14, 3, 3, name="lipid")
        leaflet.apm.vary = leaflet.b_heads_real.vary = True
        return SLD(2.07) | leaflet | SLD(water)(0, 3)

    structure = monolayer(6.36)
    experiment = two_angles(structure)
    for parameter, step in ((structure[1].apm, 1e-4), (structure[1].b_heads_real, 1e-9)):
        expected = sigma_by_brute_force(experiment, structure, parameter, step)
        assert ir.fisher(experiment).conditional_sigma[parameter.name] == pytest.approx(
            expected, rel=1e-3
        )
    in_h2o = brute_force.parratt(Q, monolayer(-0.56).slabs()[:, :4])
    assert ir.reflectivity(structure, Q, contrast=-0.56) == pytest.approx(in_h2o, rel=1e-9, abs=0)
    assert structure[-1].sld.real.value == 6.36


def test_a_step_that_changes_the_number_of_slabs_does_no_harm():
    spline = Spline(100, [3, 5], [0.3, 0.3], name="brush", microslab_max_thickness=2)
    spline.extent.vary = True
    structure = SLD(0) | SLD(2)(20, 3) | spline | SLD(6)(0, 0)
    slabs = len(structure.slabs())
    spline.extent.value += 1e-6
    assert len(structure.slabs()) == slabs + 1
    spline.extent.value = 100
    experiment = two_angles(structure)
    expected = sigma_by_brute_force(experiment, structure, spline.extent, 1e-4)
    assert list(ir.fisher(experiment).sigma.values()) == pytest.approx([expected], rel=1e-3)


def test_an_interface_that_is_not_gaussian():
    structure = two_films()
    structure[2].interfaces = Tanh()
    experiment = two_angles(structure)
    expected = sigma_by_brute_force(experiment, structure, structure[1].sld.real, 1e-6)
    assert ir.fisher(experiment).conditional_sigma["top - sld"] == pytest.approx(expected, rel=1e-3)
    assert ir.fisher(experiment).conditional_sigma["top - thick"] == pytest.approx(0.115, rel=0.1)


def test_a_reflect_model_brings_its_instrument_parameters():
    model = ReflectModel(two_films(), scale=0.8, bkg=3e-6, dq=4)
    model.scale.vary = model.dq.vary = True
    theirs = two_angles(model)
    ours = two_angles(
        equivalent("layer1.thickness", "layer1.sld"), scale=0.8, background=3e-6, resolution=4
    )
    ours.scale.vary()
    ours.resolution.vary()
    assert sorted(ir.fisher(theirs).sigma.values()) == pytest.approx(
        sorted(ir.fisher(ours).sigma.values()), rel=1e-3
    )
    theirs.background = 5e-6
    assert model.bkg.value == 5e-6


def test_a_global_objective_counts_a_shared_prior_once_and_follows_constrained_scales():
    structure = two_films()
    data = Data1D((Q, ir.reflectivity(structure, Q), ir.reflectivity(structure, Q) / 10, Q * 0.05))
    models = [ReflectModel(structure), ReflectModel(structure)]
    models[0].scale.vary = True
    models[1].scale.constraint = models[0].scale
    single = ir.fisher(ir.Experiment(Objective(models[0], data))).information
    structure[1].thick.bounds = stats.norm(100, 0.5)
    both = ir.Experiment(GlobalObjective([Objective(model, data) for model in models]))
    assert ir.fisher(both).information["top - thick"] == pytest.approx(
        2 * single["top - thick"] + 4
    )
    assert ir.fisher(both).information["scale"] == pytest.approx(2 * single["scale"])
    assert both.data[0].dq == pytest.approx(Q * 0.05 / brute_force.FWHM)


def test_what_refnx_would_silently_misread_is_refused():
    structure = two_films()
    structure[2].thick.value = -20
    with pytest.raises(ir.InputError, match="bottom - thick"):
        ir.reflectivity(structure, Q)
    with pytest.raises(ir.InputError, match="magnetic"):
        ir.reflectivity(
            ReflectModel(SLD(0) | MagneticSlab(100, SLD(8), 3, 5, 90) | SLD(2)(0, 3)), Q
        )
    with pytest.raises(ir.InputError, match="MixedReflectModel"):
        ir.Experiment(MixedReflectModel([two_films(), two_films()]))


def test_our_sample_as_a_structure_keeps_links_solvent_and_priors(sample):
    sample["bottom"].roughness.link("2 * top.roughness")
    sample["top"].solvent = 0.2
    sample["top"].thickness.vary(80, 140).prior = (101, 0.1)
    for ours in (sample, ir.Bilayer()):
        structure = ir.to_refnx(ours)
        assert structure.reflectivity(Q) == pytest.approx(ir.reflectivity(ours, Q), rel=1e-9, abs=0)
        expected = ir.fisher(two_angles(ours)).sigma
        assert ir.fisher(two_angles(structure)).sigma == pytest.approx(expected, rel=2e-3)
