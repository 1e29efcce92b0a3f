"""How soon input past each limit is refused."""

import sys
import tempfile

from oversized import refusals
from timing import report, verdict


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        found = refusals(folder)
    rows = [(name, f"{seconds:.2f}", message[:90]) for name, (message, seconds) in found.items()]
    report("Input past a limit, within 1 GB", ("too large", "seconds", "message"), rows)
    return verdict(
        "each refused within a second", max(seconds for _, seconds in found.values()) < 1
    )


if __name__ == "__main__":
    sys.exit(not main())
