import numpy as np
import pytest

import ipyreflect as ir
from films import random_film
from page import Page


def test_maps_cuts_and_sliders():
    film = ir.growth(ir.simulate(random_film(0)))
    page = Page(ir.GrowthView(film))
    page.set("G4", 1.5)
    maps, model = page.parts["maps"], ir.simulate(film).r
    low, high = maps["limits"]
    shown = low + (maps["model"].reshape(80, 109) - 1) / 254 * (high - low)
    assert shown == pytest.approx(np.log10(model).clip(low, high), abs=0.03)
    page.ask("cursor", t=16, q=0.01, live=False)
    assert page.parts["cuts"]["charts"][0]["marks"][1]["y"] == pytest.approx(model[-1])
    coverage = page.parts["film"]["charts"][1]["marks"][0]["y"]
    assert 16.6 * coverage.sum() == pytest.approx(
        ir.trajectory(film)["film.thickness"][-1], abs=0.1
    )
    page.set("points", 50)
    assert np.count_nonzero(page.parts["maps"]["data"]) == 50
    assert film.series.present.all()
    page.command("undo")
    assert film.parameters["G4"].value == pytest.approx(1.3)


def test_an_untrusted_fit_offers_the_spline_which_undo_takes_back():
    film = ir.examples.growth()
    law = ir.laws.Linear(film.sample["film"].thickness, rate=1)
    law.rate.fix(0)
    film.laws = [law]
    page = Page(ir.GrowthView(film))
    page.command("fit")
    assert page.finished_job()["tone"] == "bad"
    assert "Use a spline" in page.parts["toolbar"]["actions"]
    assert page.command("use a spline") is None
    page.command("fit")
    assert page.finished_job()["tone"] == "good"
    page.command("undo")
    assert film.laws == (law,)


def test_the_monitor_forecasts_a_thickness_from_a_folder_of_frames(tmp_path):
    film = random_film(1, frames=41, counts=1e6)
    series, truth, calls = ir.simulate(film, 0), ir.trajectory(film)["film.thickness"], []

    def write(frames):
        for frame in frames:
            np.savetxt(
                tmp_path / f"frame_{frame}.dat", np.column_stack([series.q, series.r[frame]])
            )

    monitor = ir.Monitor(
        ir.growth(ir.Series(series.q, range(41))),
        tmp_path,
        {"film.thickness": truth[35]},
        callback=calls.append,
    )
    write(range(21))
    (tmp_path / "frame_9.dat").write_text("")
    status = monitor.wait().statuses["film.thickness"]
    assert status.minutes == pytest.approx(15, abs=0.3)
    assert (calls, len(monitor.problems)) == ([], 1)
    write(range(21, 38))
    assert monitor.wait().statuses["film.thickness"].reached
    assert Page(monitor).parts["targets"]["targets"][0]["progress"] == len(calls) == 1
    monitor.close()
