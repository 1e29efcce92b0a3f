"""From another process's write to the Monitor's new estimate on the screen."""

import sys
import tempfile

import numpy as np

from lab import running_lab
from reduction import MONITOR, rewrite
from timing import verdict

WATCH = """estimate => new MutationObserver(
    () => requestAnimationFrame(() => { window.changed ??= Date.now(); })
).observe(estimate, {childList: true, characterData: true, subtree: true})"""


def main() -> bool:
    delays = []
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(folder) as lab,
        lab.notebook(MONITOR) as notebook,
    ):
        page = notebook.page
        notebook.view().locator(".ir-target .ir-hint").evaluate(WATCH)
        for minutes in range(5, 105, 10):
            page.wait_for_timeout(2500)
            page.evaluate("window.changed = null")
            written = rewrite(lab.folder / "reduced", minutes)
            delays.append(page.wait_for_function("window.changed").json_value() / 1000 - written)
    print(f"\nFile to Monitor: median {np.median(delays):.2f} s, worst {max(delays):.2f} s")
    return verdict("within 1 s", max(delays) <= 1)


if __name__ == "__main__":
    sys.exit(not main())
