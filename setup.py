"""Only the list of packages is here: `pyproject.toml` cannot find packages and also rename four of them."""

from setuptools import find_packages, setup

BESIDE = ("config", "hooks", "tasks", "templates")

setup(
    packages=[*find_packages(include=["handover", "handover.*"]), *(f"handover.{name}" for name in BESIDE)],
    package_dir={"handover": "handover", **{f"handover.{name}": name for name in BESIDE}},
)
