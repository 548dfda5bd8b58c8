import pytest


@pytest.fixture
def data(tmp_path, monkeypatch):
    """The data folder of commands that run in the test's process."""
    monkeypatch.setenv("CHECKREIN_DATA", str(tmp_path / "data"))
    return tmp_path / "data"
