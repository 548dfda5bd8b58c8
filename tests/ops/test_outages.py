import socket

import psycopg
import pytest
from django.db import OperationalError, connection
from django.http import HttpResponse
from django.test import RequestFactory

from controlplane.outages import DatabaseOutages
from tests.support.server import at_once


@pytest.fixture
def timed_out():
    """What connecting to a database that never answers raises."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        with pytest.raises(OperationalError) as caught, connection.wrap_database_errors:
            psycopg.connect(host="127.0.0.1", port=port, connect_timeout=1)
    return caught.value


def test_while_the_database_is_silent_one_request_at_a_time_waits_for_it(postgres, timed_out):
    request, meanwhile = RequestFactory().get("/device/v1/assignment"), []

    def view(seen):
        if seen is request:
            meanwhile.extend(at_once(lambda: outages(RequestFactory().get("/")).status_code))
        return HttpResponse()

    outages = DatabaseOutages(view)
    assert outages.process_exception(request, timed_out).status_code == 503
    assert [outages(request).status_code for _ in range(2)] == [200, 200]
    assert meanwhile == [503, 200]
