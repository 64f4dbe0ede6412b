"""Run many jobs on all cores, and return their outcomes in the order of the jobs."""

import os
import signal
from collections.abc import Callable, Mapping, Sequence

from derive.workspace.job import Job, Outcome, failed, run_job


def run_jobs(jobs: Sequence[Job], show: Callable[[str], None]) -> list[Outcome]:
    """`show` is told of each file as it is done."""
    outcomes: dict[int, Outcome] = {}

    def record(number: int, outcome: Outcome) -> None:
        outcomes[number] = outcome
        show(f"checked {len(outcomes)} of {len(jobs)}: {jobs[number].path}")

    workers = min(len(jobs), _cores())
    if workers <= 1:
        for number, job in enumerate(jobs):
            record(number, run_job(job))
    else:
        _in_processes(dict(enumerate(jobs)), workers, record)
        # A worker that dies takes every waiting job with it. Alone, each shows whether it was the cause.
        for number, job in enumerate(jobs):
            if number not in outcomes:
                _in_processes({number: job}, 1, record)
    killed = "not checked: its process was killed, perhaps for lack of memory"
    return [outcomes.get(number) or failed(job, killed) for number, job in enumerate(jobs)]


def _in_processes(jobs: Mapping[int, Job], workers: int, record: Callable[[int, Outcome], None]) -> None:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    others = set(active_children())
    longest_first = sorted(jobs, key=lambda number: -_size(jobs[number]))
    # Ctrl-C reaches every process of the terminal. Only this one answers it.
    with ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            futures = {pool.submit(run_job, jobs[number]): number for number in longest_first}
            for future in as_completed(futures):
                record(futures[future], future.result())
        except BrokenExecutor:
            return
        except BaseException:
            for worker in set(active_children()) - others:
                worker.terminate()
            raise


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size(job: Job) -> int:
    return os.path.getsize(job.path) if os.path.isfile(job.path) else 0
