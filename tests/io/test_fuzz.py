"""Damage of any kind gives data or our own error, in every format."""

from contextlib import suppress

import numpy as np
import pytest

import ipyreflect as ir

PIECES = [
    b"",
    b"\n",
    b",",
    b";",
    b"nan",
    b"inf",
    b"1e999",
    b"-",
    b"\x00",
    b"\xff",
    b"#",
    b"<",
    b'"',
    b": ",
    b"0",
]


def damaged(content, random):
    content = bytearray(content)
    for _ in range(random.integers(1, 4)):
        # Headers hold most of the logic, so half of the damage goes to the top.
        start = random.integers(min(len(content), 1500) if random.random() < 0.5 else len(content))
        content[start : start + random.choice([0, 1, 3, 40, 5000])] = PIECES[
            random.integers(len(PIECES))
        ]
        content = content or bytearray(b" ")
    return bytes(content)


def try_both_readers(content, file, random, rounds):
    for _ in range(rounds):
        file.write_bytes(damaged(content, random))
        with suppress(ir.InputError):
            assert all(np.isfinite([each.q, each.r]).all() for each in ir.load(file))
        with suppress(ir.InputError):
            series = ir.load_series(file)
            assert np.isfinite(series.t).all()
            assert np.isfinite(series.r[series.present]).all()


def test_real_files(shared, tmp_path):
    for seed, file in enumerate(sorted((shared / "data/files").iterdir())):
        try_both_readers(file.read_bytes(), tmp_path / file.name, np.random.default_rng(seed), 12)


@pytest.mark.parametrize("layout", ["matrix", "long"])
def test_series(layout, tmp_path):
    series = ir.examples.growth().series[::12, ::6]
    rows = [("t", *series.q), *((t, *r) for t, r in zip(series.t, series.r, strict=True))]
    if layout == "long":
        points = (
            (t, *point)
            for t, r in zip(series.t, series.r, strict=True)
            for point in zip(series.q, r, strict=True)
        )
        rows = [("t", "q", "R"), *points]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    try_both_readers(text.encode(), tmp_path / "a.csv", np.random.default_rng(0), 300)
