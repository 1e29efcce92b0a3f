"""Install Chromium for the browser tests, unless there is one."""

import os
import shutil
import subprocess
import sys

from lab import system_chromium

if not system_chromium():
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(
            ["apt-get", "install", "-y", "-qq", "chromium", "fonts-dejavu-core"], check=False
        )
    if not system_chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
