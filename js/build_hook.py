"""Builds the front end when a package is made from a checkout."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontEndHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():
            return  # a source distribution, which holds the bundles already
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building ipyreflect needs Node 20.19 or later. A wheel does not.")
        js = root / "js"
        installed = js / "node_modules" / ".package-lock.json"
        if (
            not installed.exists()
            or installed.stat().st_mtime < (js / "package-lock.json").stat().st_mtime
        ):
            subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=js, check=True)
        subprocess.run([npm, "run", "build"], cwd=js, check=True)
