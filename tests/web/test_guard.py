import os
import socket

import httpx
import pytest
from plain import python

from benchmarks.serving import Client, python_job, serving
from benchmarks.web import announce_upload
from mapfold.web.guard import Address


@pytest.fixture
def stranger(server):
    with httpx.Client(base_url=server.url, trust_env=False, verify=False) as client:
        yield client


def test_every_route_needs_the_token(me, stranger):
    routes = me.get("/api/openapi.json").json()["paths"]
    requests = [(method, path.replace("{id}", "1")) for path, methods in routes.items() for method in methods]
    for method, path in [*requests, ("GET", "/"), ("GET", "/static/app.js"), ("GET", "/api/openapi.json")]:
        assert stranger.request(method, path).status_code == 401
        assert stranger.request(method, path, params={"token": me.token[:-1] + "é"}).status_code == 401
    assert ("post", "/api/jobs") in requests


def test_the_link_gives_a_cookie_that_scripts_cannot_read(me, stranger):
    response = stranger.get(me.link)
    assert (response.status_code, response.headers["location"]) == (303, "/")
    assert "HttpOnly" in response.headers["set-cookie"] and "SameSite=lax" in response.headers["set-cookie"]
    page = stranger.get("/")
    policy = page.headers["content-security-policy"]
    assert page.status_code == 200 and me.token not in page.text
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "elsewhere.test"},
        {"host": "["},
        {"origin": "http://elsewhere.test"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(me, headers):
    assert me.post("/api/jobs?submit=false", json=python_job(""), headers=headers).status_code == 403


@pytest.mark.thorough
def test_behind_a_tls_proxy_the_public_address_is_accepted_and_the_cookie_is_secure(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(tmp_path / "data", "--port", str(port), "--public-url", "https://WMR.test:443/") as server:
        assert server.url == "https://wmr.test"
        with Client(f"http://127.0.0.1:{port}", server.owner.link) as proxy:
            proxy.headers.update({"host": "wmr.test", "origin": "https://wmr.test"})
            assert "Secure" in proxy.get("/", params={"token": proxy.token}).headers["set-cookie"]
            assert proxy.post("/api/jobs?submit=false", json=python_job("")).status_code == 201


def test_a_server_on_every_interface_answers_to_numbers_but_not_to_other_names():
    address = Address("https://wmr.test", 8000, {"wmr.test"}, is_on_every_interface=True)
    hosts = ["WMR.test", "192.0.2.7:8000", "[2001:db8::1]:8000", "elsewhere.test:8000", ""]
    assert list(map(address.accepts, hosts)) == [True, True, True, False, False]


@pytest.mark.parametrize(
    "name", ["../history.db", "..\\x", "a/../../b", "/tmp/x", "..", "", "a\0b", "é" * 150]
)
def test_a_dataset_needs_a_plain_name(me, name):
    assert me.post("/api/datasets", params={"name": name}, content=b"x").status_code == 422


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "../x"}, "name: a name cannot hold ../"),
        ({"sources": {"../job.py": ""}}, "the sources of python are job.py"),
        ({"language": "cobol"}, "language must be one of"),
        ({"input": {}}, "give one of"),
        ({"input": {"dataset": "../history.db"}}, "no such dataset"),
        ({"input": {"job": "../history.db"}}, "no such job"),
        ({"input": {"text": "x" * 2_000_001}}, "2.0 MB in all"),
    ],
)
def test_a_bad_form_is_refused_in_a_sentence(me, change, message):
    assert message in me.post("/api/jobs", json=python_job("") | change).json()["detail"]


@pytest.mark.parametrize(
    "body", [b"{", b"\xff", rb'{"language":"python","sources":{"job.py":"\ud800"},"input":{"text":""}}']
)
def test_a_body_that_is_not_json_text_is_refused(me, body):
    assert me.post("/api/jobs", content=body, headers={"content-type": "application/json"}).is_client_error


def test_no_path_leads_out_of_the_pages_files(me):
    assert me.get("/static/..%2Fserver.py").status_code == 404


def test_an_upload_past_the_limit_is_refused_before_it_is_sent_or_as_it_passes_it(server, me):
    before = sorted((server.data / "datasets").iterdir())
    assert "413" in announce_upload(me, 1_000_001)
    undeclared = me.post("/api/datasets?name=large", content=iter([b"x" * 600_000] * 2))
    assert undeclared.json() == {"detail": "An upload may have at most 1.0 MB."}
    assert sorted((server.data / "datasets").iterdir()) == before


def test_a_job_is_not_told_the_token(me):
    outcome = me.test(python_job("import os, sys\nprint(os.environ, sys.argv)\ndef mapper(*_): pass"))
    assert "PATH" in outcome["log"] and me.token not in outcome["log"]


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho 'No permissions to make a namespace' >&2; exit 1"])
@pytest.mark.thorough
def test_a_classroom_does_not_start_without_a_working_sandbox(tmp_path, script):
    if script:
        (tmp_path / "bwrap").write_text(script)
        (tmp_path / "bwrap").chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}" if script else str(tmp_path)
    done = python(
        "-m", "mapfold", "serve", "--classroom", "--port", 0, "--data", tmp_path / "data", PATH=path
    )
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr.startswith(b"mapfold: --classroom needs a sandbox")
