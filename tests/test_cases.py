"""What goes wrong in other programs: which test holds each row of ../shared/cases.md."""

import re
from pathlib import Path

import numpy as np
import pytest

import ipyreflect as ir
from page import Page

HELD_BY = {
    "empty bins": "empty_bins_give_no_bias_also_from_a_plain_file",
    "stopping too early": "stopping_too_early",
    "over-subtracted data": "a_negative_point_is_drawn_on_the_floor",
    "unsorted or repeated q": "three_unsorted_columns_load_fit_save_and_reopen",
    "negative q (beam reflected downwards)": "bad_q_is_refused",
    "a parameter at zero": "reference_values",
    "thick film aliases": "a_thick_film_does_not_alias_even_after_another_resolution",
    "sigma or FWHM": "orso_units_and_value_is",
    "units": "orso_units_and_value_is",
    "no resolution column": "three_unsorted_columns_load_fit_save_and_reopen",
    "units change the plan": "the_plan_does_not_depend_on_units",
    "a mixed solvent": "a_mixed_solvent",
    "absorption depends on wavelength": "absorption_depends_on_the_wavelength_which_is_shown",
    "a rough layer of no thickness": "roughness_beyond_thickness_is_flagged",
    "linked parameters": "linking_removes_a_fisher_row_and_unlinking_restores_it",
    "batch order": "a_folder_in_natural_order_with_one_unreadable_frame",
    "exported script": "the_script_runs_from_another_folder_without_ipyreflect",
    "stale export": "each_plot_has_a_picture_and_numbers",
    "all-zero data": "no_time_at_all_and_no_runs_at_all",
    "a backlog": "a_backlog_ends_on_the_last_value_in_a_few_frames",
    "no kernel": "a_view_becomes_a_still_picture_without_its_kernel",
}


def test_every_row_has_its_test(shared):
    rows = re.findall(r"^\| (.*?) \|", (shared / "cases.md").read_text(), re.MULTILINE)
    assert rows[1:] == list(HELD_BY)
    tests = "".join(file.read_text() for file in Path(__file__).parent.rglob("test_*.py"))
    assert [name for name in HELD_BY.values() if f"def test_{name}(" not in tests] == []


def test_three_unsorted_columns_load_fit_save_and_reopen(tmp_path):
    wafer, q = ir.Sample(backing=ir.Medium("Si", 2.07)), np.array([0.02, 0.01, 0.02])
    r = ir.reflectivity(wafer, q, resolution=7)
    np.savetxt(tmp_path / "a.dat", np.column_stack([q, r, r / 100]))
    wafer.backing.sld.vary(1, 4).value = 3
    experiment = ir.Experiment(wafer, data=ir.load(tmp_path / "a.dat"), resolution=7, background=0)
    assert "the experiment's, 7 % FWHM" in Page(ir.Designer(experiment)).row("a")["notes"][0]
    ir.save_project(experiment, tmp_path / "a.reflect")
    again = ir.load_project(tmp_path / "a.reflect")
    assert again.data[0].q.tolist() == q.tolist()
    assert ir.fit(again, scale_and_background=False).values["Si.sld"] == pytest.approx(
        2.07, abs=1e-3
    )
