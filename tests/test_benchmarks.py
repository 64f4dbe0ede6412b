"""A benchmark must not time a run that never checked anything."""

import os

import pytest

from benchmarks.checking import run_once

pytestmark = pytest.mark.skipif(not hasattr(os, "wait4"), reason="the benchmark needs a Unix system")


def test_a_missing_package_is_not_timed_as_a_check():
    with pytest.raises(SystemExit, match="No module named not_installed"):
        run_once(["-m", "not_installed"])


def test_the_status_of_a_wrong_formula_is_timed():
    assert run_once(["-c", "raise SystemExit(1)"]).megabytes > 0


def test_a_traceback_is_refused_whatever_the_status():
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        run_once(["-c", "import threading; threading.Thread(target=lambda: 1 / 0).start()"])


def test_a_notice_beside_a_wrong_formula_is_timed():
    assert run_once(["-c", "raise SystemExit('dualcheck: a notice')"]).megabytes > 0
