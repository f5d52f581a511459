"""pyrage is asked for only where it has a wheel, so that the product installs everywhere."""

import runpy
import sys
import sysconfig
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from support import CHECKOUT


@pytest.mark.parametrize(
    ("platform", "processor", "host", "is_needed"),
    [
        ("linux", "x86_64", "x86_64-pc-linux-gnu", True),
        ("linux", "aarch64", "aarch64-unknown-linux-gnu", True),
        ("darwin", "arm64", "aarch64-apple-darwin", True),
        ("win32", "AMD64", None, True),
        ("win32", "ARM64", None, False),
        ("linux", "x86_64", "x86_64-alpine-linux-musl", False),
        ("linux", "armv7l", "armv7l-unknown-linux-gnueabihf", False),
        ("freebsd14", "amd64", "amd64-portbld-freebsd14", False),
    ],
)
def test_pyrage_is_required_only_where_it_has_a_wheel(monkeypatch, platform, processor, host, is_needed):
    declared = {}
    monkeypatch.setitem(
        sys.modules, "setuptools", SimpleNamespace(setup=declared.update, find_packages=lambda include: [])
    )
    monkeypatch.setattr(sysconfig, "get_config_var", {"HOST_GNU_TYPE": host}.get)
    monkeypatch.chdir(CHECKOUT)
    runpy.run_path("setup.py")
    there = {"sys_platform": platform, "platform_machine": processor}
    requirements = map(Requirement, declared["install_requires"])
    names = {each.name for each in requirements if each.marker is None or each.marker.evaluate(there)}
    assert ("pyrage" in names) == is_needed and "click" in names
