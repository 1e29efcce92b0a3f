"""Random use of a Designer in a browser. Tests run it for seconds, and a benchmark for minutes."""

import time
from collections import Counter

import numpy as np

SETUP = """
import ipyreflect as ir, logging
failures = []
class Collect(logging.Handler):
    def emit(self, record): failures.append(repr(record.exc_info))
logging.getLogger("ipyreflect").addHandler(Collect(logging.ERROR))
experiment = ir.examples.two_layers()
experiment.data = ir.simulate(experiment, seed=1)
ir.Designer(experiment)
"""
SHOWN = """Object.fromEntries([...document.querySelectorAll('[data-panel=sample] [role=slider]')]
    .map(slider => [slider.ariaLabel, Number(slider.ariaValueNow)]))"""
# What has scrolled out of sight lies under Lab's own controls, which are not to be clicked.
IN_SIGHT = """all => all.map(element => element.getBoundingClientRect())
    .map(({x, y, width, height}) => [x + width / 2, y + height / 2])
    .filter(place => document.elementFromPoint(...place)?.closest('.ipyreflect'))"""
BUTTONS = (
    "Undo",
    "Undo",
    "Redo",
    "Fit",
    "Quick fit",
    "Cancel",
    "Apply",
    "Discard",
    "Optimise",
    "Pin plan",
)
TYPED = ("0", "3", "47.5", "2,5", "-1", "abc", "1e9", "", "=top.roughness")


def use_at_random(window, seconds, seed):
    """It runs up to 20 steps ahead of the answers, and returns the count of each kind of step."""
    page, random, done = window.page, np.random.default_rng(seed), Counter()
    view, end = window.view(), time.monotonic() + seconds

    def somewhere_on(locator):
        places = locator.evaluate_all(IN_SIGHT)
        return places[random.integers(len(places))] if places else None

    while time.monotonic() < end:
        kind = random.choice(["drag", "drag", "profile", "type", "button", "button", "arrange"])
        if kind == "button":
            target = view.get_by_role("button", name=str(random.choice(BUTTONS)), exact=True)
        elif kind == "arrange":
            few = view.locator("[data-panel=sample] [data-siblings]").count() < 4
            target = view.get_by_role("button", name="+ layer" if few else "Remove layer")
        else:
            target = view.locator(".ir-handle .ir-mark" if kind == "profile" else "[role=slider]")
        if (place := somewhere_on(target)) is None:
            continue
        page.mouse.move(*place)
        page.mouse.down()
        if kind in ("drag", "profile"):
            page.mouse.move(*(place + random.uniform(-30, 30, 2)), steps=6)
        page.mouse.up()
        if kind == "type" and view.locator(".ir-typing").count():
            page.keyboard.type(random.choice(TYPED))
            page.keyboard.press("Enter")
        done[str(kind)] += 1
        if done.total() % 20 == 0:
            window.settle()
    return done


def differences(window):
    """Between what the view shows and what Python holds, once any job is put away."""
    window.settle()
    for name in ("Cancel", "Discard"):
        window.view().get_by_role("button", name=name, exact=True).evaluate_all(
            "all => all.forEach(b => b.click())"
        )
        window.settle()
    shown = window.page.evaluate(SHOWN)
    assert len(shown) >= 4
    held = window.value("{n: p.value for n, p in experiment.parameters.items()}")
    layers = window.view().locator("[data-panel=sample] [data-siblings]").count()
    held["layers"], shown["layers"] = window.value("len(experiment.sample.layers)"), layers
    return {
        name: (value, held.get(name)) for name, value in shown.items() if value != held.get(name)
    }
