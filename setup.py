"""What `pyproject.toml` cannot say: four packages under other names, and a dependency that musl does without."""

import sysconfig
import tomllib
from pathlib import Path

from setuptools import find_packages, setup

BESIDE = ("config", "hooks", "tasks", "templates")

dependencies = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["tool"]["handover"]["dependencies"]
# pyrage has no wheel for these, and would need a Rust compiler.
if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "") or sysconfig.get_config_var("Py_GIL_DISABLED"):
    dependencies = [dependency for dependency in dependencies if not dependency.startswith("pyrage")]

setup(
    packages=[*find_packages(include=["handover", "handover.*"]), *(f"handover.{name}" for name in BESIDE)],
    package_dir={"handover": "handover", **{f"handover.{name}": name for name in BESIDE}},
    install_requires=dependencies,
)
