import multiprocessing
import os

import pytest

from derive.workspace.job import Job, plan_jobs, run_job
from derive.workspace.parallel import run_jobs
from derive.workspace.settings import Settings
from tests.workspace.toy import write_files


class Fatal(Job):
    """Ends the worker that receives it, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    monkeypatch.setattr("derive.workspace.parallel._cores", lambda: 2)
    write_files(tmp_path, {f"{size}.md": "Let $C > 0$.\n\n" * size for size in (1, 2, 3)})
    return plan_jobs([str(tmp_path)])


def test_workers_give_what_one_process_gives_in_the_same_order(jobs):
    statuses = []
    assert run_jobs(jobs, statuses.append) == [run_job(job) for job in jobs]
    assert [status.partition(":")[0] for status in statuses] == ["checked 1 of 3", "checked 2 of 3", "checked 3 of 3"]


def test_a_worker_that_dies_costs_only_its_own_file(jobs):
    first, second = run_jobs([Fatal(jobs[2].path, Settings()), jobs[0]], print)
    assert "was killed" in first.report.error
    assert second == run_job(jobs[0])


def test_ctrl_c_leaves_no_worker_behind(jobs):
    def interrupt(status):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs(jobs, interrupt)
    assert multiprocessing.active_children() == []
