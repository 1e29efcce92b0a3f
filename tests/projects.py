"""A model of each kind that a project can hold, with as many features in use as will fit."""

import numpy as np

import ipyreflect as ir


def layers():
    pair = [ir.Layer("Ni", formula="Ni", density=8.9, thickness=60, roughness=4, magnetic_sld=1.2)]
    pair.append(ir.Layer("Ti", -1.9, 40, 4))
    sample = ir.Sample(
        [ir.Layer("cap <b>", 3, 30, 3, solvent=0.2, isld=0.01), ir.Repeat("pair", pair, 3)],
        ir.Medium("Si", 2.07),
        ir.Medium("air", 6.36, 3),
        wavelength=4,
        variables=[ir.Parameter("period", 100, unit="Å", free=True, range=(80, None))],
    )
    sample["Ti"].thickness.vary(30, 50).link("period - Ni.thickness")
    sample["Ni"].density.vary(8, 9).prior = (8.9, 0.1)
    sample["Ti"].sld.fix()
    plan = [
        ir.Measurement(0.7, 10, 20, spin="up", name="=1+1"),
        ir.Measurement(2, 40, q=np.geomspace(0.04, 0.2, 9), contrast=-0.56, bare=True),
    ]
    beam = ir.Instrument("ours", np.linspace(1, 12, 12), np.geomspace(1e6, 1e4, 12), 0.5)
    experiment = ir.Experiment(sample, plan, instrument=beam, resolution=3, background=2e-6)
    experiment.data = ir.simulate(experiment, seed=1)
    experiment.data[0].scale.vary(0.5, 1.5)
    experiment.data[1].scale.link("`=1+1 simulated.scale`")
    experiment.data[1].background.inherit()
    experiment.add(ir.Dataset([0.02, 0.01, 0.02], [1e-2, 0.9, -2e-7], dq=[1e-4] * 3, name="Δ"))
    designer = ir.Designer(experiment)
    designer.pin()
    designer.close()
    plan[0].minutes = 20
    return experiment


def bilayer():
    sample = ir.Bilayer([ir.Layer("gold", 4.5, 80, 4)], outer_area_per_molecule=55, water=6.19)
    sample.oxide_roughness.link("silicon_roughness + 1")
    return ir.Experiment(sample, ir.examples.bilayer().measurements, instrument="INTER")


def monolayer():
    plan = [ir.Measurement(3, 60, 4, dwell=[1, 2, 3, 4])]
    beam = ir.Monochromatic("mono", 5.2, 1e7, beam_width=1, sample_length=50)
    return ir.Experiment(ir.examples.dppg().sample, plan, instrument=beam)


def growth():
    plan = ir.Series(np.linspace(0.01, 0.14, 24), np.linspace(0, 60, 9), counts=1e5)
    kinetics = ir.growth(plan, 15.4, exposure=([0, 30, 60], [0, 20, 60]))
    kinetics.series = ir.simulate(kinetics, seed=1).sparse(180, seed=1)
    kinetics.parameters["G1"].link("0.9 * G2")
    return kinetics


def laws():
    sample = ir.Sample([ir.Layer("gel", 2, 300, 5), ir.Layer("oxide", 3.4, 15, 3)])
    gel, oxide = sample["gel"], sample["oxide"]
    every = [
        ir.laws.Relaxation(gel.thickness, final=420, tau=2e-4),
        ir.laws.Avrami(gel.sld, 3, 3e-4),
        ir.laws.Spline(gel.roughness, [0, 3e-4, 6e-4], [5, 6, 9]),
        ir.laws.Linear(oxide.thickness, 5000),
        ir.laws.PowerLaw(oxide.roughness, 10, 0.5),
    ]
    q = np.outer([1, 1.01, 1.02, 1.03], np.geomspace(0.01, 0.1, 12))
    return ir.Kinetics(sample, ir.Series(q, np.arange(4) * 2e-4, counts=1e7, dq=q / 50), every)


def refnx():
    from refnx.analysis import GlobalObjective, Objective, Transform
    from refnx.dataset import Data1D
    from refnx.reflect import SLD, LipidLeaflet, MaterialSLD, ReflectModel, Spline, Stack
    from scipy import stats

    oxide = SLD(3.47, "SiO2")(15, 3)
    oxide.thick.setp(vary=True, bounds=stats.norm(15, 2))
    lipid = LipidLeaflet(56, 6e-4, 319, 9, -2.9e-4, 782, 14, 3, 3, name="lipid")
    lipid.apm.setp(vary=True, bounds=(50, 70))
    lipid.thickness_tails.constraint = 790 / abs(lipid.apm)
    pair = Stack([MaterialSLD("Ti", 4.5, name="Ti")(20, 2)], repeats=2)
    brush = Spline(30, [2, 4], [0.3, 0.3], name="brush")
    objectives, q = [], np.geomspace(0.01, 0.2, 10)
    for name, sld in (("D2O", 6.36), ("H2O", -0.56)):
        structure = SLD(2.07, "Si") | oxide | pair | lipid | brush | SLD(sld, name)(0, 3)
        model = ReflectModel(structure, bkg=1e-6, dq=4, name=name)
        model.scale.setp(vary=True, bounds=(0.8, 1.2))
        r = np.round(model(q), 9)
        objectives.append(Objective(model, Data1D((q, r, r / 20)), transform=Transform("logY")))
    experiment = ir.Experiment(GlobalObjective(objectives), [ir.Measurement(1, 10, 20, model=1)])
    experiment.parameters["SiO2 - rough"].link("`SiO2 - thick` / 5")
    return experiment


KINDS = {each.__name__: each for each in (layers, bilayer, monolayer, growth, laws, refnx)}


def facts(model):
    """All that a user can see of the parameters, and the numbers that follow from them."""
    states = {
        name: (p.value, p.status, p.held, p.range, p.prior, p.expression, p.unit, p.bounds)
        for name, p in model.parameters.items()
    }
    return states, ir.fisher(model).matrix.tolist(), repr(model)
