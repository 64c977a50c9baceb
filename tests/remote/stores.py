"""Real S3 and HDFS servers on loopback. `.ci/toolchains/remote.sh` installs them."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from benchmarks.clusters import END_WITH_PARENT, SMALL_JVM
from mapfold.storage.locations import Outgoing, files_under, open_bytes
from mapfold.storage.remote.threads import for_each

KEY, SECRET, BUCKET = "TESTKEYID", "test/secret+0123456789", "bucket"


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def s3_environment(port):
    """Nothing of this machine's own AWS settings applies, and no metadata service is asked."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }


@contextmanager
def running(command, log, **options):
    with (
        open(log, "wb") as errors,
        subprocess.Popen(command, stderr=errors, preexec_fn=END_WITH_PARENT, **options) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def seaweedfs(folder):
    """Gives the port of an S3 server that has `BUCKET`."""
    weed = os.environ.get("SEAWEEDFS") or shutil.which("weed") or pytest.skip("SeaweedFS is not installed")
    user = {"name": "tester", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = free_ports(len(names))
    command = [weed, "-logtostderr", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=."]
    command += ["-master.telemetry=false", "-master.peers=none", "-s3.port.iceberg=0", "-s3.config=s3.json"]
    command += ["-master.volumeSizeLimitMB=1024", "-volume.max=32", "-volume.minFreeSpace=10MiB"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    # A new server waits over ten seconds before it makes a bucket's second volume.
    one_volume = os.environ | {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
    with running(command, folder / "log", cwd=folder, env=one_volume, stdout=subprocess.DEVNULL) as server:
        _make_bucket(server, ports[0], folder / "log")
        yield ports[0]
    for port in ports:  # It puts these here whatever it is told.
        for path in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
            path.unlink()


def _make_bucket(server, port, log):
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    with pytest.MonkeyPatch.context() as patch:
        for name, value in s3_environment(port).items():
            patch.setenv(name, value)
        client = Session().create_client("s3")
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, BotoCoreError, ClientError):
            socket.create_connection(("127.0.0.1", port)).close()
            with suppress(ClientError):
                client.create_bucket(Bucket=BUCKET)
            client.put_object(Bucket=BUCKET, Key="ready", Body=os.urandom(1 << 20))  # which needs a volume
            return client.close()
        time.sleep(0.1)
    pytest.fail(f"SeaweedFS did not start:\n{log.read_text()[-2000:]}")


@contextmanager
def minicluster(folder):
    """Gives the root of one HDFS, as an hdfs:// and as a webhdfs:// URL."""
    jars = os.environ.get("MINICLUSTER_CLASSPATH") or pytest.skip("Hadoop's minicluster is not installed")
    source = Path(__file__).with_name("MiniHdfs.java")
    command = ["java", *SMALL_JVM.split(), "--add-opens=java.base/java.lang=ALL-UNNAMED"]
    command += ["-cp", jars, source, folder / "data"]
    with running(
        command, folder / "log", cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        ports = server.stdout.readline().decode().split()
        assert len(ports) == 2, (folder / "log").read_text()[-2000:]
        yield f"hdfs://127.0.0.1:{ports[0]}", f"webhdfs://127.0.0.1:{ports[1]}"


@contextmanager
def relay(port, fault):
    """Gives a port that passes requests on to the real server, as an unreliable network would.

    `fault` is given each request's method and path. It returns None, a status to answer with, "cut" to break
    the answer off, or "lost" to drop it after the server has acted.
    """

    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if isinstance(outcome := fault(self.command, self.path), int):
                return self.send_error(outcome)
            server = http.client.HTTPConnection("127.0.0.1", port)
            server.request(self.command, self.path, body, dict(self.headers))
            answer = server.getresponse()
            data = answer.read()
            server.close()
            if outcome != "lost":
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name.lower() not in ("transfer-encoding", "connection"):
                        self.send_header(name, value)
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(data[: len(data) // 2] if outcome == "cut" else data)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = handle_request
        protocol_version = "HTTP/1.1"

        def log_message(self, *arguments):
            pass

        def finish(self):
            with suppress(OSError):
                super().finish()

        def handle(self):
            with suppress(OSError):
                self.handle_one_request()

    class Server(ThreadingHTTPServer):
        request_queue_size, daemon_threads = 64, False

    with Server(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()


def put(url, data):
    file = Outgoing(url)
    Path(file.local).write_bytes(data.encode() if isinstance(data, str) else data)
    return file.send()


def put_all(folder, files):
    for_each(lambda name: put(f"{folder}/{name}", files[name]), files)
    return folder


def get(url):
    with open_bytes(url) as file:
        return file.read()


def saved(folder):
    return b"".join(map(get, files_under(folder))).decode()


def everything_in(folder):
    """Hidden files too, and whether or not they are finished."""
    from mapfold.storage.remote.stores import located

    store, key = located(folder)
    lister, names, waiting = store.lister(key), [], [key]
    while waiting:
        for entry in lister(waiting.pop()):
            name = entry.removeprefix(f"{folder}/")
            waiting.append(f"{key}/{name}") if entry.is_folder else names.append(name)
    return sorted(names)
