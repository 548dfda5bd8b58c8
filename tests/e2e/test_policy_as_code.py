"""`checkrein policy` against the real server, in real git repositories."""

import json
import os
import re
import subprocess
import threading
import urllib.request
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from agent_client.cli import cli
from agent_client.policy_as_code.admin_api import AdminApi
from tests.support.laptop import CHECKREIN

GUIDE = Path(__file__).parents[2] / "docs" / "policy-as-code.md"
FIRST = """\
# Naïve on purpose.
settings: {default_action: allow}

rules:
  - {id: no-touch, deny: 'Bash:touch'}

tests:
  - {shell: touch a, expect: deny}
"""


def denying(program, source=FIRST):
    return source.replace("rules:\n", f"rules:\n  - {{id: no-{program}, deny: 'Bash:{program}'}}\n")


class Repository:
    """A checkout, and a policy of its own on the server."""

    def __init__(self, org, folder):
        self.org, self.folder, self.slug = org, folder, f"p{uuid.uuid4().hex}"
        self.file, self.route = folder / "policy.yaml", f"policies/{self.slug}"
        self.environment = {"CHECKREIN_SERVER": org.server.url, "CHECKREIN_TOKEN": org.token}
        org.api("policies", {"slug": self.slug, "source": FIRST})
        self.git("init", "-q", "-b", "main")
        self.run("pull", "--slug", self.slug)
        self.commit()

    def git(self, *words):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        return subprocess.check_output(["git", "-C", self.folder, *who, *words], text=True).strip()

    def commit(self, source=None):
        if source:
            self.file.write_text(source)
        self.git("add", ".")
        self.git("commit", "-qm", "Change the policy")
        return self.git("rev-parse", "HEAD")

    def run(self, command, *options, status=0, stdin=None, **variables):
        words = ["policy", command, str(self.file), *options]
        result = CliRunner().invoke(cli, words, stdin, self.environment | variables, False)
        assert result.exit_code == status, result.output
        return result.output

    def push(self, *options):
        return json.loads(self.run("push", "--json", *options))["state"]

    def latest(self):
        number = self.org.api(self.route)["latest_version"]
        return self.org.api(f"{self.route}/versions/{number}")

    def publish(self, source, **stage):
        self.org.api(f"{self.route}/publish", {"source": source, **stage})

    def add_draft_rule(self, program):
        revision = self.org.api(f"{self.route}/draft")["revision"]
        source = self.latest()["source"] + f"# Think about {program}.\n"
        body = json.dumps({"source": source, "revision": revision}).encode()
        headers = {"Authorization": f"Bearer {self.org.token}", "Content-Type": "application/json"}
        url = f"{self.org.server.url}/api/v1/{self.route}/draft"
        request = urllib.request.Request(url, body, headers, method="PUT")
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


@pytest.fixture
def repo(live_org, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "repo").mkdir()
    return Repository(live_org, tmp_path / "repo")


def test_the_recipe_publishes_merge_after_merge_without_committing(repo):
    guide = GUIDE.read_text()
    on_request, on_main = re.findall(r"```sh\n# On .*\n((?:.+\n)+?)```", guide)
    steps = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", guide)[1])["jobs"]["policy"]["steps"]
    assert [step["run"].strip() for step in steps[2:]] == [on_request.strip(), on_main.strip()]

    def job(script):
        path = f"{Path(CHECKREIN).parent}:/usr/bin:/bin"
        variables = repo.environment | {"PATH": path, "HOME": os.environ["HOME"]}
        run = ["sh", "-ec", script]
        return subprocess.check_output(run, cwd=repo.folder, env=variables, text=True)

    repo.commit(denying("zip"))
    said = job(on_request)
    assert "+  - {id: no-zip, deny: 'Bash:zip'}" in said
    assert "stricter  New rule `no-zip` denies `Bash:zip`." in said
    assert "1 test: 1 passed, 0 failed\nReplay of 7 days: " in said
    assert job(on_main) == f"Published {repo.slug} version 2.\n"
    repo.commit(denying("tar"))
    commit = repo.commit(denying("xz"))
    assert job(on_main) == f"Published {repo.slug} version 3.\n"
    latest = repo.latest()
    assert latest["source"] == denying("xz")
    assert latest["note"] == f"Change the policy [git {commit[:16]}]"
    assert repo.push() == "unchanged"
    assert repo.git("status", "--porcelain") == ""


def test_an_old_job_that_runs_again_undoes_nothing(repo):
    earlier = repo.commit(denying("zip"))
    repo.push()
    repo.commit(denying("tar"))
    repo.push()
    repo.git("checkout", "-q", earlier)
    assert repo.push() == "superseded"
    assert repo.latest()["source"] == denying("tar")


@pytest.mark.parametrize("first", ["zip", "tar"])
def test_the_later_commit_wins_a_race(repo, monkeypatch, first):
    commits = {program: repo.commit(denying(program)) for program in ("zip", "tar")}
    second = "tar" if first == "zip" else "zip"
    post = AdminApi.post

    def overtaken(api, route, body):
        monkeypatch.setattr(AdminApi, "post", post)
        repo.publish(denying(first), note=f"[git {commits[first]}]")
        return post(api, route, body)

    monkeypatch.setattr(AdminApi, "post", overtaken)
    repo.git("checkout", "-q", commits[second])
    assert repo.push() == ("published" if second == "tar" else "superseded")
    assert repo.latest()["source"] == denying("tar")


def test_a_version_from_the_dashboard_stops_a_push_until_it_is_merged(repo):
    repo.commit(denying("zip"))
    repo.push()
    theirs = denying("zip") + "# From the dashboard.\n"
    repo.publish(theirs)
    repo.commit(ours := denying("tar", denying("zip")))
    assert "does not build on version 3" in repo.run("push", status=3)
    assert "A push would be refused" in repo.run("diff")
    assert "--merge" in repo.run("pull", status=3)
    assert (repo.file.read_text(), repo.latest()["source"]) == (ours, theirs)
    repo.run("pull", "--merge")
    repo.commit()
    assert repo.push() == "published"
    assert repo.latest()["source"] == ours + "# From the dashboard.\n"


@pytest.mark.parametrize("by", ["rollback", "publishing the old text"])
def test_a_change_that_was_undone_does_not_return_with_the_next_merge(repo, by):
    repo.commit(denying("zip"))
    repo.push()
    repo.commit(bad := denying("ls", denying("zip")))
    repo.push(*(["--percent", "10"] if by == "rollback" else []))
    repo.publish(denying("zip"))
    assert repo.latest()["version"] == (2 if by == "rollback" else 4)
    repo.run("push", status=3)
    repo.commit(bad + "# Unrelated.\n")
    repo.run("push", status=3)
    repo.run("pull", "--merge")
    repo.commit()
    assert repo.push() == "published"
    assert repo.latest()["source"] == denying("zip") + "# Unrelated.\n"


def test_a_revert_in_git_ends_a_rollout_and_merges_go_on(repo):
    repo.commit(denying("zip"))
    repo.push("--percent", "10", "--halt-above", "2.5", "--min-calls", "20")
    assert repo.push() == "unchanged"
    shown = repo.org.api(repo.route)
    assert (shown["version"], shown["latest_version"]) == (1, 2)
    repo.commit(FIRST)
    repo.push()
    assert repo.latest()["version"] == 1
    repo.commit(denying("tar"))
    repo.push("--percent", "10")
    repo.push("--percent", "100")
    assert repo.org.api(repo.route)["source"] == denying("tar")


def test_a_draft_is_replaced_only_once_seen_or_by_force(repo):
    repo.add_draft_rule("dd")
    assert "--draft takes them" in repo.run("pull")
    repo.file.write_text(denying("zip"))
    assert "unpublished changes" in repo.run("push", status=3)
    repo.run("pull", "--merge", "--draft")
    repo.push()
    assert repo.latest()["source"] == denying("zip") + "# Think about dd.\n"
    repo.add_draft_rule("cp")
    repo.file.write_text(denying("tar"))
    repo.run("push", status=3)
    assert repo.push("--force") == "published"
    repo.file.write_text(denying("xz"))
    assert repo.push() == "published"


def test_pull_keeps_edits_and_marks_conflicts(repo):
    repo.file.write_text(denying("zip"))
    assert "were kept" in repo.run("pull")
    repo.publish(denying("tar"))
    repo.run("pull", "--merge", status=3)
    assert all(part in repo.file.read_text() for part in ("<<<<<<< yours", "no-zip", "no-tar"))
    repo.run("push", status=1)
    repo.run("pull", "--force")
    repo.publish(denying("xz"))
    repo.run("pull")
    assert repo.file.read_text() == denying("xz")


def test_one_policy_is_not_merged_into_another(repo):
    assert f"holds the policy `{repo.slug}`" in repo.run(
        "pull", "--slug", "default", "--merge", status=3
    )
    assert repo.file.read_text() == FIRST


def test_a_shallow_clone_is_told_why_it_is_refused(repo, tmp_path):
    repo.commit(denying("zip"))
    repo.push()
    repo.commit(denying("tar"))
    repo.git("clone", "-q", "--depth=1", repo.folder.as_uri(), str(tmp_path / "clone"))
    repo.file = tmp_path / "clone" / "policy.yaml"
    assert "This clone is shallow" in repo.run("push", status=3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_policy(repo, encoding):
    repo.file.write_text(FIRST, encoding, newline="\r\n")
    assert repo.push() == "unchanged"
    repo.file.write_text(denying("zip"), encoding, newline="\r\n")
    repo.commit()
    repo.push()
    assert repo.latest()["source"] == denying("zip")
    repo.publish(denying("tar"))
    repo.run("pull")
    assert repo.file.read_bytes() == denying("tar").replace("\n", "\r\n").encode()


def test_a_bad_policy_exits_with_1_and_names_its_line(repo):
    repo.file.write_text(FIRST.replace("deny: 'Bash", "warn: 'Bash"))
    assert "Expected deny, got warn by no-touch" in repo.run("test", status=1)
    assert json.loads(repo.run("push", "--json", status=1))["error"]["code"] == "tests_failed"
    assert "looser    Rule `no-touch`" in repo.run("diff", "--fail-on", "looser", status=1)
    repo.file.write_text(FIRST.replace("deny: 'Bash", "deni: 'Bash"))
    assert "policy.yaml:5:" in repo.run("test", status=1)
    repo.file.write_text(FIRST, "latin-1")
    assert "policy.yaml:1: this is not UTF-8" in repo.run("push", status=1)
    repo.run("test", "--replay", "91", status=2)
    repo.file.write_text("")
    repo.run("push", status=1)
    assert repo.latest()["version"] == 1


def test_what_the_server_sends_stays_text(repo):
    repo.publish(FIRST + "# \u202egnp.exe [bold]x\n")
    assert "-# \\u202egnp.exe [bold]x\n" in repo.run("diff", "--fail-on", "any", status=1)


def test_the_token_may_come_on_stdin_and_is_never_shown(repo):
    repo.run("diff", "--token-stdin", stdin=f"{repo.org.token}\r\n", CHECKREIN_TOKEN="")
    repo.run("diff", status=2, CHECKREIN_TOKEN="")
    for token in "wrong-token", "wrong\ntoken":
        assert "wrong" not in repo.run("diff", status=4, CHECKREIN_TOKEN=token)


def test_a_missing_policy_is_told_from_a_missing_route(repo, monkeypatch):
    assert "no policy `other`" in repo.run("diff", "--slug", "other", status=4)
    post = AdminApi.post
    monkeypatch.setattr(AdminApi, "post", lambda api, route, body: post(api, f"{route}-2", body))
    assert "no such route" in repo.run("diff", status=4)


def test_a_redirect_is_not_followed(repo):
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert "status 307" in repo.run("pull", "--server", url, status=4)
        server.shutdown()
    assert len(asked) == 1
