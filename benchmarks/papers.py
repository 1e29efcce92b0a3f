"""Every table and figure of both papers, from ../shared/data, into build/papers."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import paper_durant
import paper_marecek
from timing import ROOT


def main() -> bool:
    (folder := ROOT / "build/papers").mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        paper_durant.reproduce(folder, pool)
        paper_marecek.reproduce(folder, pool)
    print(f"\nThe figures and their numbers are in {folder.relative_to(ROOT)}.")
    return True


if __name__ == "__main__":
    sys.exit(not main())
