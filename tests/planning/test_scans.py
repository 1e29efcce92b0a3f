import pytest

import ipyreflect as ir
from page import Page


@pytest.mark.parametrize("further", [False, True])
@pytest.mark.parametrize(
    "axes",
    [
        {"contrast": [0, 2.07]},
        {"angle": [0.5, 1.5]},
        {"bound_waters": [1, 9]},
        {"contrast": [1, 3], "angle": [0.4, 1, 2]},
        {"angle": [1, 2], "oxide_thickness": [6, 8, 12]},
    ],
)
def test_each_point_of_a_scan_is_the_plan_that_a_click_on_it_makes(axes, further):
    experiment = ir.examples.bilayer()
    options = dict(zip(("values", "y_values"), axes.values(), strict=False))
    view = ir.ScanView(experiment, *axes, further=further, **options)
    found = view.scan
    view.close()
    view.choose(**{name: values[1] for name, values in axes.items()})
    info, place = ir.fisher(experiment), (1,) * len(axes)
    assert {name: sigma[place] for name, sigma in found.sigma.items()} == pytest.approx(
        info.sigma, rel=2e-3
    )
    assert found.information["oxide_hydration"][place] == pytest.approx(
        info.information["oxide_hydration"], rel=1e-3
    )


def test_the_oxides_hydration_is_invisible_where_the_water_matches_it():
    experiment = ir.examples.bilayer()
    found = ir.scan(experiment, "contrast")
    assert found.axes["contrast"][found.information["oxide_hydration"].argmin()] == pytest.approx(
        3.41, abs=0.05
    )


def test_relative_sigma_is_one_at_each_parameters_best():
    view = ir.ScanView(ir.examples.bilayer(), "contrast", further=True)
    view.measure = "relative σ"
    sigma = view.scan.sigma["oxide_thickness"]
    assert view.children[1].marks[0].y[0] == pytest.approx(sigma / sigma.min())
    view.close()


def test_the_designer_offers_a_plan_that_follows_the_budget():
    experiment = ir.examples.bilayer()
    page = Page(ir.Designer(experiment))
    page.command("optimise")
    assert "(2.1" in page.finished_job()["text"]
    page.set("budget", 400)
    assert page.row("→ run 1")["banner"]  # the earlier plan, until the new one is found
    assert "in 400 min" in page.finished_job()["text"]
    assert "H₂O:D₂O 0:100" in page.row("→ run 1")["banner"]
    assert experiment.minutes == 100
    labels = sorted(line["label"] for line in page.parts["profile"]["lines"])
    assert labels == ["run 1", "run 3", "run 4"]  # one for each of the proposal's contrasts
    page.command("apply")
    assert experiment.minutes == 400
    page.command("undo")
    assert experiment.minutes == 100
