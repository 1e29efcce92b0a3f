import os
import threading

import numpy as np
import pytest

import ipyreflect as ir
from page import Page
from samples import fix_roughness, stack

NAME = "layer1.thickness"


@pytest.fixture
def experiment():
    return ir.Experiment(fix_roughness(stack([(4, 100, 2), (8, 150, 2)])))


@pytest.fixture
def text_after(experiment):
    """One run's file after so many minutes. Later versions hold the neutrons of earlier ones."""
    plan = ir.Experiment(experiment.sample, [ir.Measurement(1.2, 1, 90)])

    def text(minutes, first_seed=0):
        minute_by_minute = [ir.simulate(plan, first_seed + seed)[0] for seed in range(minutes)]
        counts, one = sum(data.counts for data in minute_by_minute), minute_by_minute[0]
        rows = np.column_stack(
            [one.q, *(np.array([counts, np.sqrt(counts)]) / (minutes * one.incident))]
        )
        return "".join("{:.6e} {:.6e} {:.6e}\n".format(*row) for row in rows)

    return text


@pytest.fixture
def watch(experiment, tmp_path):
    monitors = []

    def start(target, path=tmp_path, **options):
        monitors.append(ir.Monitor(experiment, path, {NAME: target}, **options))
        return monitors[-1]

    yield start
    for monitor in monitors:
        monitor.close()


def status(monitor):
    return monitor.wait().statuses[NAME]


def test_a_rewritten_file_is_followed_to_its_target_at_its_real_rate(
    experiment, watch, text_after, tmp_path
):
    calls, file = [], tmp_path / "run7.dat"
    monitor = watch(0.15, callback=calls.append)
    assert status(monitor).state == "waiting"

    def write(minutes):
        (tmp_path / ".draft").write_text(text_after(minutes))
        os.utime(tmp_path / ".draft", (1e9, 1e9 + 120 * minutes))  # the beam is at half its flux
        (tmp_path / ".draft").replace(file)
        return status(monitor)

    assert "not yet known" in write(4).text
    after_eight = write(8)
    assert after_eight.minutes == pytest.approx(
        2 * 8 * ((after_eight.sigma / 0.15) ** 2 - 1), rel=0.05
    )
    assert after_eight.text.startswith("about")
    assert calls == []
    assert write(120).reached
    assert write(130).reached
    assert [call.name for call in calls] == [NAME]
    assert (experiment.data, experiment.sample["layer1"].thickness.value) == ((), 100)


@pytest.mark.parametrize("again", ["run7_v2.csv", "run7 (1).dat", "quite another name.dat"])
def test_a_re_reduced_run_is_never_counted_twice(watch, text_after, tmp_path, again):
    (tmp_path / "run7.dat").write_text(text_after(8))
    monitor = watch(0.01)
    once = status(monitor).sigma
    (tmp_path / again).write_text(text_after(10))
    assert status(monitor).sigma == pytest.approx(once * np.sqrt(8 / 10), rel=0.03)
    (tmp_path / "run8.dat").write_text(text_after(10, first_seed=100))
    assert status(monitor).sigma == pytest.approx(once * np.sqrt(8 / 20), rel=0.03)


@pytest.mark.parametrize("bins", [45, 70, 180])
def test_a_renamed_and_rebinned_run_counts_once_and_another_run_adds(experiment, watch, bins):
    plan = ir.Experiment(experiment.sample, [ir.Measurement(1.2, 10, 1260)])

    def reduced(seed, count):
        (raw,) = ir.simulate(plan, seed)
        q, counts, incident = (
            each.reshape(count, -1).sum(axis=1) for each in (raw.q, raw.counts, raw.incident)
        )
        return ir.Dataset(q * count / 1260, counts / incident, np.sqrt(counts) / incident)

    monitor = watch(0.01, None)
    monitor.push(reduced(1, 90), name="first")
    once = status(monitor).sigma
    monitor.push(reduced(1, bins), name="again")
    assert status(monitor).sigma == pytest.approx(once, rel=0.1)
    monitor.push(reduced(2, 90), name="other")
    assert status(monitor).sigma == pytest.approx(once / np.sqrt(2), rel=0.1)


def test_half_written_broken_and_vanished_files_never_give_reached(watch, text_after, tmp_path):
    calls, file, whole = [], tmp_path / "run.dat", text_after(8)
    file.write_text(whole)
    monitor = watch(0.15, callback=calls.append)
    sigma = status(monitor).sigma
    for content in (
        whole[:1000],
        whole[:1010],
        whole[:45],
        "",
        "\0" * 500,
        whole.replace("e-0", "e-1"),
        "q R\n0.1 0.2\n0.2 0.1\n",
    ):
        file.write_text(content)
        assert not status(monitor).reached
    file.unlink()
    assert status(monitor).state == "waiting"
    (tmp_path / "notes.txt").write_text("Changed the slits.\n")
    file.write_text(whole)
    assert status(monitor).sigma == pytest.approx(sigma, rel=1e-3)
    assert calls == []
    assert "notes.txt" in monitor.problems[0]


def test_a_wrong_model_is_never_reached(experiment, watch, text_after, tmp_path):
    (tmp_path / "run.dat").write_text(text_after(30))
    experiment.sample.remove("layer2")
    assert status(watch(100)).text == "the model does not describe the data"


def test_pushed_data_and_the_view(experiment, watch):
    plan = ir.Experiment(experiment.sample, [ir.Measurement(0.7, 2, 70), ir.Measurement(2, 8, 70)])
    monitor = watch(0.1, path=None)
    page = Page(monitor)
    for seed in range(2):
        monitor.push(ir.simulate(plan, seed))
    assert status(monitor).minutes == pytest.approx(ir.minutes_to(plan, {NAME: 0.1}) - 10, rel=0.05)
    assert page.ask("set", id=NAME, value="0,5", live=False) is None
    page.until(lambda: page.parts["targets"]["targets"][0]["text"] == "reached")
    page.command("apply values")
    assert experiment.sample["layer1"].thickness.value != 100
    monitor.close()
    page.until(
        lambda: all("ipyreflect: monitor" not in thread.name for thread in threading.enumerate())
    )


def test_never_when_the_running_measurement_cannot_see_it(experiment, watch):
    experiment.data = ir.simulate(ir.Experiment(experiment.sample, [ir.Measurement(1, 10)]), 0)
    monitor = watch(0.01, path=None)
    monitor.push(
        ir.simulate(ir.Experiment(experiment.sample, [ir.Measurement(1, 10, bare=True)]), 1)
    )
    assert status(monitor).text == "never with this set-up"


def test_real_files_are_matched_to_the_planned_contrasts():
    experiment = ir.examples.bilayer()
    experiment.add(ir.Measurement(1, 5, contrast=2.07))
    experiment.add(ir.Measurement(1, 5, contrast=6.36, bare=True))
    monitor = ir.Monitor(experiment, targets={"area_per_molecule": 5})
    monitor.push([ir.Dataset(d.q, d.r, d.dr, name=d.name) for d in ir.examples.dmpc().data])
    found = monitor.wait()
    states = [(d.contrast.value, d.bare) for d in found.data]
    assert states == [(6.36, True), (6.36, False), (-0.56, False)]
    assert "DMPC H2O is taken to be in the planned contrast -0.56." in found.notes
    readings = Page(monitor).parts["uncertainty"]["readings"]
    value, sigma = map(float, readings[0].split(" ± "))
    assert value == pytest.approx(next(iter(found.fit.values.values())), abs=0.1 * sigma)
    monitor.close()


@pytest.mark.parametrize(("stated", "expected"), [(None, 6.36), (3.0, 3.0)])
def test_an_unclear_or_a_stated_contrast_is_left_alone(stated, expected):
    def planned(*contrasts):
        runs = [ir.Measurement(0.7, 10, contrast=contrast) for contrast in contrasts]
        return ir.Experiment(ir.examples.bilayer().sample, runs)

    (data,) = ir.simulate(planned(4.2), seed=1)
    monitor = ir.Monitor(planned(4.0, 4.4))
    monitor.push(ir.Dataset(data.q, data.r, data.dr, contrast=stated))
    assert monitor.wait().data[0].contrast.value == expected
    monitor.close()
