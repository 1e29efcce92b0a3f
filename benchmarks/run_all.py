"""Run every benchmark, or those whose names are given, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

scripts = sorted(Path(__file__).parent.glob("*.py"))
chosen = [s for s in scripts if "def main(" in s.read_text() and s.name != Path(__file__).name]
chosen = [s for s in chosen if not sys.argv[1:] or s.stem in sys.argv[1:]]
missed = [s.stem for s in chosen if subprocess.run([sys.executable, s], check=False).returncode]
sys.exit(f"Targets missed in: {', '.join(missed)}" if missed else 0)
