from threading import Event, current_thread, main_thread

import pytest

from controlplane import jobs
from controlplane.celery import app
from controlplane.pacing import Pacer
from tests.support.laptop import eventually


def test_wakes_during_a_run_make_one_more_even_if_it_fails():
    runs, may_end = [], Event()

    def work():
        runs.append(may_end.is_set())
        may_end.wait(60)
        raise RuntimeError

    pacer = Pacer("test", work, seconds=0)
    pacer.wake()
    eventually(lambda: runs)
    for _ in range(1000):
        pacer.wake()
    may_end.set()
    assert eventually(lambda: runs[1:]) == [True]


@pytest.mark.parametrize(("is_server", "in_request"), [(True, 3), (False, 50)])
def test_without_redis_only_a_server_puts_off_a_burst_and_its_end_is_not_lost(
    db, monkeypatch, django_capture_on_commit_callbacks, is_server, in_request
):
    runs, asked = [], []
    monkeypatch.setitem(app.tasks, "note", lambda: runs.append((current_thread(), len(asked))))
    monkeypatch.setattr(jobs, "_nudges", jobs._Nudges())
    monkeypatch.setattr(jobs, "IN_REQUEST", 3)
    if is_server:
        jobs.defer_bursts()
    for number in range(50):
        asked.append(number)
        with django_capture_on_commit_callbacks(execute=True):
            jobs.after_commit("note")
    eventually(lambda: runs[-1][1] == 50)
    assert sum(thread is main_thread() for thread, _ in runs) == in_request
    assert len(runs) < in_request + 10
