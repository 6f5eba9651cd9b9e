"""Running many tasks so that no failure, not even a dead process, stops the others."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    as_completed,
    wait,
)
from typing import TypeVar

T = TypeVar("T")

_DIED = "the process that was analysing it died; it may have run out of memory"


def on_processes(
    tasks: Mapping[str, Callable[[], T]], jobs: int
) -> Iterator[tuple[str, T | Exception]]:
    """A pool of one for each job: when a process dies, its pool takes only that task down."""
    waiting = list(tasks)[::-1]
    running: dict[Future[T], tuple[str, Executor]] = {}
    idle: list[Executor] = []
    context = multiprocessing.get_context("spawn")
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                pool = idle.pop() if idle else ProcessPoolExecutor(1, context, _follow_parent)
                name = waiting.pop()
                running[_submit(pool, tasks[name])] = name, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name, pool = running.pop(future)
                outcome = _outcome(future)
                if isinstance(outcome, BrokenExecutor):
                    outcome = ChildProcessError(_DIED)
                    pool.shutdown()
                else:
                    idle.append(pool)
                yield name, outcome
    finally:
        for pool in (*idle, *(pool for _, pool in running.values())):
            pool.shutdown()


def on_executor(
    tasks: Mapping[str, Callable[[], T]], executor: Executor
) -> Iterator[tuple[str, T | Exception]]:
    """If the executor breaks, which loses innocent tasks too, those run again on this machine."""
    futures = {_submit(executor, task): name for name, task in tasks.items()}
    lost = {}
    try:
        for future in as_completed(futures):
            name, outcome = futures[future], _outcome(future)
            if isinstance(outcome, BrokenExecutor):
                lost[name] = tasks[name]
            else:
                yield name, outcome
    finally:
        for future in futures:
            future.cancel()
    yield from on_processes(lost, 1)


def _submit(executor: Executor, task: Callable[[], T]) -> Future[T]:
    try:
        return executor.submit(task)
    except BrokenExecutor as error:
        future: Future[T] = Future()
        future.set_exception(error)
        return future


def _outcome(future: Future[T]) -> T | Exception:
    try:
        return future.result()
    except Exception as error:
        return error


def _follow_parent() -> None:
    """End quietly on Ctrl-C, and do not go on writing files after the parent has been killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
