"""Whom the app answers, which files it serves, and the words that it uses."""

import ast
import re
import socket
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from werkzeug.test import Client
from werkzeug.wrappers import Response

import autonn
from autonn.app import fields
from autonn.app.guard import Guard
from autonn.app.replies import UPLOAD_BYTES
from autonn.app.terms import worded
from autonn.app.workspace import safe_name
from autonn.results.progress import Progress
from autonn.run.pace import REACHED_AT, Pace


def status(link, path="", method="GET", body=None, **headers):
    """A path that starts with a slash goes without the secret."""
    address = urlsplit(link)
    with closing(HTTPConnection(address.netloc, timeout=30)) as connection:
        whole = path if path.startswith("/") else address.path + path
        connection.request(method, whole, body, headers)
        return connection.getresponse().status


def test_it_listens_on_loopback_and_answers_only_its_own_link_host_and_origin(link):
    address = urlsplit(link)
    listening = [
        each.laddr.ip
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE
        for each in child.net_connections()
        if each.laddr.port == address.port and each.status == "LISTEN"
    ]
    assert set(listening) == {"127.0.0.1"}
    assert status(link) == status(link, "runs", "POST", Origin=f"http://{address.netloc}") == 200
    for path in ("/", "/static/app.js", address.path[:-2] + "/", "/%C3%A9/"):
        assert status(link, path) == 403
    assert status(link, Host=f"example.org:{address.port}") == 403
    for origin in ("http://example.org", "http://127.0.0.1:1", "null"):
        assert status(link, "runs", "POST", Origin=origin) == 403


def test_the_link_that_a_browser_is_started_with_works_once():
    guard = Guard(Response("home"))
    ticket, client = f"/{guard.new_ticket()}/", Client(guard)
    assert client.get(ticket, follow_redirects=True).text == "home"
    assert client.get(ticket).status_code == 403


def test_no_file_outside_its_runs_is_served(link, home):
    (home / "journal.jsonl").write_text("private")
    (home / "runs").mkdir(exist_ok=True)
    (home / "runs" / "outside").symlink_to(home)
    private = f"..%2F..%2F..%2F..{home.as_posix()}/journal.jsonl"
    for path in (
        "runs/..",
        "runs/outside",
        "tables/..",
        f"downloads/{private}",
        f"static/{private}",
    ):
        assert status(link, path) == 404
    names = ["../../x.csv", "C:\\data\\größe 1.csv.gz", ".form.json", ".."]
    assert list(map(safe_name, names)) == ["x.csv", "größe-1.csv.gz", "form.json", "table"]


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(link):
    headers = {
        "Content-Length": UPLOAD_BYTES + 1,
        "Content-Type": "multipart/form-data; boundary=b",
    }
    assert status(link, "tables", "POST", b"--b", **headers) == 413


def test_a_port_that_is_taken_gets_a_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("app", "--port", taken.getsockname()[1])
    assert result.status == 2 and "Cannot listen on port" in result.err


def test_every_option_has_a_field_or_is_a_columns_role():
    of_columns = {*fields.ROLES, *fields.DIRECTIONS, "categorical", "inputs"}
    assert fields.OPTIONS.keys() - of_columns <= fields.BY_NAME.keys()


def sentences_of_the_library():
    """Each text that names a flag, with 1 for whatever is filled in."""
    for path in Path(autonn.__file__).parent.rglob("*.py"):
        if not {"cli", "app"} & set(path.parts[-2:]) and path.name != "options.py":
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            inner = {part for n in nodes if isinstance(n, ast.JoinedStr) for part in n.values}
            inner |= {n.value for n in nodes if isinstance(n, ast.Expr)}  # docstrings
            for node in (n for n in nodes if n not in inner):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                words = (str(p.value) if isinstance(p, ast.Constant) else "1" for p in parts)
                if re.search(r"(^|[ (])--[a-z]", text := "".join(words)):
                    yield text


def test_no_message_of_the_library_names_a_flag_in_the_app():
    found = list(sentences_of_the_library())
    assert len(found) > 15
    assert not [each for each in map(worded, found) if re.search("--[a-z]|in Python", each)]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "'--drop' isn't max_inputs' like 'max_inputs'",
            "'--drop' isn't “Most inputs”' like 'max_inputs'",
        ),
        (
            "If so, give --group id no; if they come again, give --keep id no.",
            "If so, give the role “group”; if they come again, give the role “input, always kept”.",
        ),
    ],
)
def test_the_users_own_text_stays_in_a_message(message, shown):
    assert worded(message) == shown


def test_the_time_left_follows_the_stages_and_the_limit_and_skips_a_pause():
    def at(stage, seconds_left=None):
        return Progress("y", stage, 0, 0, None, [], seconds_left)

    pace, reached = Pace(), 100 * REACHED_AT["evolve"]
    pace.start(1000)
    assert pace.left(1001) is None
    pace.note(1000 + reached, at("evolve"))
    assert pace.left(1060) == pytest.approx(40)
    assert pace.left(1500) > 100
    pace.start(9000)
    pace.note(9001, at("evolve", 5))
    assert (pace.elapsed(9002), pace.left(9002)) == pytest.approx((reached + 2, 4))
    pace.start(9500)
    pace.note(9509, Progress("y", "evolve", 10, 0, None, [], None, generations_left=990))
    assert 990 < pace.left(9509) < 1090
