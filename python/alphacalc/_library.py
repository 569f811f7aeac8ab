"""Loads the compiled module, or says which C library this machine lacks."""

import json
from pathlib import Path

try:
    from . import _core as core
except ImportError as error:
    packages = json.loads(Path(__file__).with_name("_packages.json").read_text())
    missing = [package for library, package in packages.items() if library in str(error)]
    raise ImportError(
        f"alphacalc can't load a C library: {error}. On Debian or Ubuntu: sudo apt-get install "
        + " ".join(missing or packages.values())) from None

__all__ = ["core"]
