from controlplane.orgs.models import User
from tests.frontend.world import signed_in
from tests.support.server import PASSWORD

LOGIN = "/accounts/login/"
OWNER = {"login": "OWNER@example.com", "password": PASSWORD}


def test_signing_in_lands_on_the_overview(client, ours):
    assert client.post(LOGIN, OWNER, follow=True).request["PATH_INFO"] == ours.url("overview")


def test_it_returns_to_the_page_asked_for_but_never_to_another_site(client, ours):
    assert client.post(LOGIN, OWNER | {"next": ours.url("audit")}).url == ours.url("audit")
    client.logout()
    assert client.post(LOGIN, OWNER | {"next": "https://elsewhere.example.com/"}).url == "/"


def test_guessing_is_throttled_even_once_the_guess_is_right(client, ours):
    for _ in range(5):
        assert "not correct" in client.post(LOGIN, OWNER | {"password": "wrong"}).text
    refused = client.post(LOGIN, OWNER)
    assert (refused.status_code, refused["Retry-After"]) == (429, "300")
    assert "Too many failed login attempts" in refused.text
    assert client.get(ours.url("overview")).status_code == 302


def test_an_accounts_count_follows_it_across_addresses_and_host_names(client, ours):
    for n in range(5):
        origin = {"REMOTE_ADDR": f"192.0.2.{n}", "HTTP_HOST": f"localhost:{8000 + n}"}
        assert client.post(LOGIN, OWNER | {"password": "wrong"}, **origin).status_code == 200
    assert client.post(LOGIN, OWNER).status_code == 429
    assert client.post(LOGIN, OWNER | {"login": "admin@example.com"}).status_code == 302


def test_an_address_that_guesses_at_many_accounts_is_throttled_alone(client, ours):
    answers = [client.post(LOGIN, OWNER | {"login": f"{n}@example.com"}) for n in range(31)]
    waits = [(each.status_code, each.get("Retry-After")) for each in answers]
    assert waits == [(200, None)] * 10 + [(429, "300")] * 20 + [(429, "60")]
    assert client.post(LOGIN, OWNER, REMOTE_ADDR="192.0.2.1").status_code == 302


def test_guessing_the_current_password_is_throttled(ours):
    answers = [ours.owner.post("/accounts/password/", {"oldpassword": "wrong"}) for _ in range(6)]
    assert [each.get("Retry-After") for each in answers] == [None] * 5 + ["60"]
    assert answers[-1].status_code == 429


def test_an_inactive_account_is_told_so(client, ours):
    User.objects.filter(email="owner@example.com").update(is_active=False)
    assert "switched off" in client.post(LOGIN, OWNER, follow=True).text


def test_signing_out_takes_a_post(ours):
    ours.owner.get("/accounts/logout/")
    assert ours.owner.get(ours.url("overview")).status_code == 200
    ours.owner.post("/accounts/logout/")
    assert ours.owner.get(ours.url("overview")).status_code == 302


def test_a_live_region_reloads_its_page_once_signed_out(client, ours):
    response = client.get(ours.url("overview"), headers={"HX-Request": "true"})
    assert (response.status_code, response["HX-Refresh"]) == (204, "true")


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(ours, mailoutbox):
    elsewhere = signed_in(ours.members["owner"].user)
    new = {"password1": "another long phrase", "password2": "another long phrase"}
    refused = ours.owner.post("/accounts/password/", new | {"oldpassword": "wrong"})
    assert "current password" in refused.text

    done = ours.owner.post("/accounts/password/", new | {"oldpassword": PASSWORD}, follow=True)
    assert "Password successfully changed" in done.text
    assert User.objects.get(email="owner@example.com").check_password(new["password1"])
    assert elsewhere.get(ours.url("overview")).status_code == 302
    assert mailoutbox == []
