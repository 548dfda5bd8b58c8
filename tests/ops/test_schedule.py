from threading import Event, Thread

import pytest

from controlplane import schedule
from controlplane.celery import app
from tests.support.laptop import eventually


@pytest.fixture
def runs(settings, monkeypatch):
    runs = []

    def task(name):
        def run():
            runs.append(name)
            if name == "failing":
                raise RuntimeError

        monkeypatch.setitem(app.tasks, name, run)
        return name

    every = {"failing": 0.01, "often": 0.01, "hourly": 3600}
    settings.CELERY_BEAT_SCHEDULE = {n: {"task": task(n), "schedule": s} for n, s in every.items()}
    monkeypatch.setattr(schedule, "_TICK_SECONDS", 0.01)
    return runs


def test_each_task_runs_at_the_start_and_when_due_whatever_another_does(runs):
    thread = Thread(target=schedule.keep, kwargs={"until": (stop := Event())})
    thread.start()
    try:
        eventually(lambda: runs.count("often") >= 3)
    finally:
        stop.set()
        thread.join()
    assert runs.count("hourly") == 1
    assert runs.count("failing") >= 3


def test_every_scheduled_task_exists(settings):
    app.loader.import_default_modules()
    assert {entry["task"] for entry in settings.CELERY_BEAT_SCHEDULE.values()} <= set(app.tasks)
