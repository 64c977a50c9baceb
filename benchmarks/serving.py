"""A real `mapfold serve` on a free port of this machine, and a client of its API. The tests use them too."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx

Json = dict[str, Any]


class Client(httpx.Client):
    def __init__(self, url: str, link: str) -> None:
        self.link, self.token = link, link.partition("token=")[2]
        headers = {"authorization": f"Bearer {self.token}"}
        super().__init__(base_url=url, headers=headers, timeout=150, trust_env=False, verify=False)

    def call(self, method: str, path: str, **details: Any) -> Any:
        response = self.request(method, f"/api{path}", **details)
        if response.is_error:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        return response.json() if response.content else None

    def upload(self, name: str, content: Any) -> str:
        return str(self.call("POST", "/datasets", params={"name": name}, content=content)["id"])

    def test(self, form: Json) -> Any:
        return self.call("POST", "/tests", json=form)

    def submit(self, form: Json) -> str:
        return str(self.call("POST", "/jobs", json=form)["id"])

    def wait(self, id: str, until: Any = lambda job: job["state"] not in ("queued", "running")) -> Any:
        deadline = time.monotonic() + 150
        while not until(job := self.call("GET", f"/jobs/{id}")):
            if time.monotonic() > deadline:
                raise TimeoutError(str(job))
            time.sleep(0.05)
        return job

    def run(self, form: Json) -> Any:
        return self.wait(self.submit(form))

    def result(self, id: str) -> str:
        return self.get(f"/api/jobs/{id}/download").raise_for_status().text


class Server:
    """`owner` is the client of whoever started it."""

    def __init__(self, process: "subprocess.Popen[str]", link: str, data: Path, stack: ExitStack) -> None:
        self.process, self.data, self._stack = process, data, stack
        self.url = link.partition("/?")[0]
        self.owner = self.client(link)

    def client(self, link: str) -> Client:
        client = Client(self.url, link)
        self._stack.callback(client.close)
        return client

    def invite(self, *names: str) -> list[Client]:
        return [
            self.client(each["link"]) for each in self.owner.call("POST", "/students", json={"names": names})
        ]


@contextmanager
def serving(data: Path, *flags: str, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Its standard error is in a file beside `data`, with the suffix `.log`."""
    command = [sys.executable, "-m", "mapfold", "serve", "--port", "0", "--data", str(data), *flags]
    with ExitStack() as stack:
        log = stack.enter_context(data.with_suffix(".log").open("a"))
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment)
        stack.enter_context(process)
        stack.callback(process.terminate)
        links = (found[0] for line in process.stdout or () if (found := re.search(r"http\S+token=\S+", line)))
        if (link := next(links, None)) is None:
            raise RuntimeError(data.with_suffix(".log").read_text())
        yield Server(process, link, data, stack)


def python_job(source: str, text: str = "a", **fields: Any) -> Json:
    return {"language": "python", "sources": {"job.py": source}, "input": {"text": text}, **fields}
