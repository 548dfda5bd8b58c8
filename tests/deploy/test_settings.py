"""What refuses to start, and what the logs keep back."""

import json
import logging
import random
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from controlplane import environment, safety
from controlplane.credentials import new_secret
from controlplane.logs import JsonFormatter, RedactingFormatter
from tests.support.operator import Installation, random_keys

PUBLIC = "https://checkrein.example"


@pytest.fixture
def public(tmp_path):
    return Installation(tmp_path, CHECKREIN_URL=PUBLIC, **random_keys())


def test_check_deploy_is_clean_before_the_first_start(public):
    assert "no issues" in public.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_a_database_that_is_away_is_named(public):
    url = f"postgres:///checkrein?host={public.data}"
    assert (
        "Check DATABASE_URL" in public.run("check", "--deploy", status=1, DATABASE_URL=url).stderr
    )


@pytest.mark.parametrize(
    "command",
    [["controlplane", "serve", "--port", "0"], ["celery", "worker"], ["celery", "beat"]],
    ids=lambda command: command[1],
)
def test_no_process_starts_with_a_placeholder_key(public, tmp_path, command):
    program = {
        "controlplane": ["-c", "from controlplane.cli import main; main()"],
        "celery": ["-m", "celery", "-A", "controlplane"],
    }
    result = subprocess.run(
        [sys.executable, *program[command[0]], *command[1:]],
        env=public.environment | {"CHECKREIN_SECRET_KEY": "change-me-" * 6},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode == 1
    assert "CHECKREIN_SECRET_KEY is a placeholder" in result.stderr
    assert "openssl rand -hex 32" in result.stderr


@pytest.mark.parametrize(
    "key",
    [
        "a" * 64,
        "0123456789abcdef" * 4,
        "abcdefghijklmnopqrstuvwxyzABCDEFGH",
        "$(openssl rand -hex 32) 7fk2 9qzp",
    ],
)
def test_a_pattern_is_guessable(key):
    assert safety.is_guessable(key)


def test_random_keys_of_the_least_length_are_not():
    source = random.Random(7)
    assert not any(safety.is_guessable(source.randbytes(16).hex()) for _ in range(5000))


def test_a_weak_encryption_key_may_start_while_it_is_being_replaced(settings):
    settings.PUBLIC_URL, settings.KEY_ENCRYPTION_KEY = PUBLIC, "k" * 40
    (problem,) = safety.check_keys()
    assert problem.is_serious() and "rotate_encryption_key" in problem.hint
    settings.NEXT_KEY_ENCRYPTION_KEY = random.Random(7).randbytes(32).hex()
    assert safety.check_keys() == []


def test_other_machines_are_served_only_behind_tls(settings):
    with pytest.raises(CommandError, match="set CHECKREIN_URL"):
        safety.refuse_unsafe_serving(address="0.0.0.0", workers=1)
    settings.PUBLIC_URL = PUBLIC
    safety.refuse_unsafe_serving(address="0.0.0.0", workers=1)


@pytest.mark.parametrize(
    ("flags", "fix"),
    [
        (["--workers", "0"], "1 or more"),
        (["--port", "70000"], "between 0 and 65535"),
        (["--host", "a" * 70], "Check --host"),
    ],
)
def test_a_bad_flag_is_named(flags, fix):
    with pytest.raises(CommandError, match=fix):
        call_command("serve", "--port", "0", *flags)


def test_the_embedded_database_gets_one_worker(public):
    assert "move_to_postgres" in public.run("serve", "--port=0", "--workers=2", status=1).stderr


def test_a_misspelt_choice_is_refused(monkeypatch):
    monkeypatch.setenv("CHECKREIN_LOG_FORMAT", "jsno")
    with pytest.raises(ImproperlyConfigured, match="one of: text, json"):
        environment.log_format()


@pytest.mark.parametrize("formatter", [JsonFormatter, RedactingFormatter])
def test_neither_a_message_nor_a_traceback_shows_a_secret(formatter, settings):
    token = new_secret("dev")
    text = f"line\n{token} redis://:hun@ter2@cache:6379/0 {settings.KEY_ENCRYPTION_KEY}"
    error = ValueError, ValueError(text), None
    line = formatter().format(logging.LogRecord("x", logging.ERROR, "", 0, "%s", (text,), error))
    assert not any(part in line for part in (token[8:], "ter2", settings.KEY_ENCRYPTION_KEY))
    assert line.count("[redacted]") == 6
    if formatter is JsonFormatter:
        assert "\n" not in line and "@cache:6379" in json.loads(line)["exception"]
