from controlplane.celery import app


@app.task
def catch_up_replays() -> None:
    pass
