import gzip
import time

import psutil
import pytest

from benchmarks.serving import python_job, serving
from benchmarks.web import WORD_COUNT

# Leaves a process in a session of its own, whose parent has gone, and prints the ids of both.
RUNAWAY = """
import os, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        print(os.getpid(), end=" ", flush=True)
        time.sleep(100)
    os._exit(0)
print(os.getpid(), end=" ", flush=True)
time.sleep(100)
"""


def started(client, id):
    job = client.wait(id, lambda job: len(job["outcome"]["log"].split()) == 2)
    return [psutil.Process(int(pid)) for pid in job["outcome"]["log"].split()]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_test_shows_each_phase(me):
    outcome = me.test(python_job(WORD_COUNT, "to be\nor be"))
    assert outcome["input"]["rows"] == [["to be"], ["or be"]]
    assert outcome["map"]["rows"] == [["to", "1"], ["be", "1"], ["or", "1"], ["be", "1"]]
    assert outcome["shuffle"]["rows"] == [["be", "1", "1"], ["or", "1"], ["to", "1"]]
    assert outcome["reduce"] == {"rows": [["be", "2"], ["or", "1"], ["to", "1"]], "total": 3}
    assert (outcome["error"], outcome["is_sample"]) == (None, False)


def test_showing_the_phases_leaves_no_mark_on_the_job(me):
    source = "seen = []\ndef mapper(_, line):\n seen.append(line); print(line); yield 0, len(seen)\n"
    outcome = me.test(python_job(source + "def reducer(_, sizes): yield 0, max(sizes)", "x\ny"))
    assert (outcome["log"], outcome["reduce"]["rows"]) == ("x\ny\n", [["0", "2"]])


@pytest.mark.thorough
def test_a_sorts_own_keys_are_not_shown(me):
    source = "def pipeline(lines): return lines.sort_by(reverse=True).count_by_value().top(1)"
    outcome = me.test({"language": "pipeline", "sources": {"pipeline.py": source}, "input": {"text": "a\nb"}})
    assert (outcome["map"]["rows"], outcome["reduce"]["rows"]) == ([["b", "1"], ["a", "1"]], [["b", "1"]])


def test_a_reducers_failure_has_its_line_and_the_phases_before_it(me):
    outcome = me.test(
        python_job("def mapper(_, line): yield line, 0\n\ndef reducer(k, v):\n  yield k, 1 / sum(v)")
    )
    assert (outcome["error"]["source"], outcome["error"]["line"]) == ("job.py", 4)
    assert "ZeroDivisionError" in outcome["error"]["message"] and "mapfold" not in outcome["error"]["message"]
    assert (outcome["shuffle"]["rows"], outcome["reduce"]) == ([["a", "0"]], None)


def test_a_dataset_is_sampled_for_a_test_and_read_whole_by_a_job_whose_result_feeds_another(me):
    dataset = me.upload("_[a] book.txt.gz", gzip.compress("\ufeff".encode() + b"to be\r\nbe\r\n" * 100))
    counting = WORD_COUNT.replace(
        "    for word", "    __import__('mapfold').increment('lines')\n    for word"
    )
    form = python_job(counting, input={"dataset": dataset})
    outcome = me.test(form)
    assert (outcome["is_sample"], outcome["reduce"]["rows"]) == (True, [["be", "100"], ["to", "50"]])
    job = me.run(form)
    assert (job["state"], job["rows"], me.result(job["id"])) == ("succeeded", 2, "be\t200\nto\t100\n")
    outcome = job["outcome"]
    assert (outcome["top"], outcome["counters"]) == ([["be", 200], ["to", 100]], {"lines": 200})
    assert [(stage["records"], stage["is_finished"]) for stage in outcome["stages"]] == [
        (200, True),
        (2, True),
    ]
    assert "stage 2: reducer" in outcome["plan"]
    found = me.call("GET", f"/jobs/{job['id']}/results", params={"search": "TO"})
    assert found == {"rows": [{"number": 1, "text": "to\t100", "is_cut": False}], "total": 2, "next": None}
    assert me.test(python_job(WORD_COUNT, input={"job": job["id"]}))["input"]["rows"] == [
        ["be\t200"],
        ["to\t100"],
    ]


def test_counters_show_while_the_job_runs_and_add_up_over_stages_and_plans(me, tmp_path):
    source = f"""
import os, time, mapfold
def seen(line):
    mapfold.increment("seen")
    return line, 1
def held(pair):
    while not os.path.exists({str(tmp_path / "go")!r}): time.sleep(0.02)
    return seen(pair[0])
def pipeline(lines):
    list(lines.map(seen))
    return lines.map(seen).group_by_key().map(held)
"""
    id = me.submit({"language": "pipeline", "sources": {"pipeline.py": source}, "input": {"text": "a\nb"}})
    job = me.wait(id, lambda job: job["outcome"]["counters"] == {"seen": 4} or job["finished"])
    (tmp_path / "go").touch()
    assert (job["state"], me.wait(id)["outcome"]["counters"]) == ("running", {"seen": 6})


def test_a_small_job_has_a_plan_without_loading_the_compiler(me):
    source = "import sys\ndef mapper(*_): yield 'llvmlite' in sys.modules, 1\n"
    job = me.run(python_job(source + "def reducer(key, ones): yield key, sum(ones)"))
    assert "stage 2: reducer" in job["outcome"]["plan"] and me.result(job["id"]).lower() == "false\t1\n"


def test_all_that_is_saved_under_output_is_kept_and_a_result_saved_elsewhere_is_not_lost_silently(me):
    def tested(body):
        sources = {"pipeline.py": f"def pipeline(lines): {body}"}
        return me.test({"language": "pipeline", "sources": sources, "input": {"text": "a"}})

    outcome = tested(
        "lines.save('output/1', compression='gzip'); open('output/2', 'w').write('b'); lines.save('output/3')"
    )
    assert outcome["reduce"]["rows"] == [["a"], ["b"], ["a"]], outcome["error"]
    assert "'counts' is not kept" in tested("lines.save('counts')")["log"] and outcome["log"] == ""


@pytest.mark.parametrize("name", ["_.txt", "book.txt.gz"])
def test_a_test_finds_a_dataset_in_its_folder_and_by_its_name(me, name):
    dataset = me.upload(name, gzip.compress(b"a") if name.endswith(".gz") else b"a")
    source = f"import mapfold\ndef pipeline(lines): return lines.union(mapfold.read_text({name!r}))"
    outcome = me.test(
        {"language": "pipeline", "sources": {"pipeline.py": source}, "input": {"dataset": dataset}}
    )
    assert outcome["reduce"]["rows"] == [["a"], ["a"]], outcome["error"]


def test_an_upload_that_is_not_utf8_is_told_so(me):
    dataset = me.upload("wide.txt", "to be".encode("utf-16"))
    assert "UTF-16" in me.test(python_job(WORD_COUNT, input={"dataset": dataset}))["error"]["message"].upper()


def test_a_job_is_saved_changed_run_and_deleted(server, me):
    saved = me.call("POST", "/jobs?submit=false", json=python_job("", name="draft"))["id"]
    assert me.call("PUT", f"/jobs/{saved}", json=python_job(WORD_COUNT, name="final"))["state"] == "saved"
    assert me.get(f"/api/jobs/{saved}/results").status_code == 409
    job = me.wait(me.call("POST", f"/jobs/{saved}/run")["id"])
    assert (job["name"], me.result(job["id"])) == ("final", "a\t1\n")
    assert me.put(f"/api/jobs/{job['id']}", json=python_job("")).status_code == 409
    assert [each["id"] for each in me.call("GET", "/jobs?limit=2")] == [job["id"], saved]
    me.call("DELETE", f"/jobs/{job['id']}")
    assert me.get(f"/api/jobs/{job['id']}").status_code == 404
    assert not list((server.data / "results").glob(f"{job['id']}*"))


def test_cancelling_kills_every_process_of_the_job(me):
    id = me.submit(python_job(RUNAWAY))
    processes = started(me, id)
    assert me.call("POST", f"/jobs/{id}/cancel")["state"] == "cancelled"
    assert all(map(is_gone, processes))


@pytest.mark.thorough
def test_a_job_that_ends_leaves_no_process_and_a_test_stops_when_its_client_goes(me, tmp_path):
    ending = RUNAWAY.removesuffix("time.sleep(100)\n") + "time.sleep(0.3)\ndef mapper(*_): pass"
    job = me.run(python_job(ending))
    assert job["state"] == "succeeded"
    assert not any(
        psutil.pid_exists(int(pid)) and not is_gone(psutil.Process(int(pid)))
        for pid in job["outcome"]["log"].split()
    )
    note = tmp_path / "pid"
    with pytest.raises(Exception, match="timed out"):
        me.post(
            "/api/tests",
            json=python_job(
                f"import os, time\nopen({str(note)!r}, 'w').write(str(os.getpid()))\ntime.sleep(100)"
            ),
            timeout=4,
        )
    deadline = time.monotonic() + 20
    while psutil.pid_exists(int(note.read_text())) and not is_gone(psutil.Process(int(note.read_text()))):
        assert time.monotonic() < deadline
        time.sleep(0.05)


SENDING = """
import gc, os
channel = next(each for each in gc.get_objects() if type(each).__name__ == "Channel")
"""


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import os; os.abort()", "signal 6"),
        ("import os; os._exit(0)", "ended early"),
        ("import sys; sys.exit(0)", "sys.exit(0)"),
        ("while True: print('x' * 100_000)", "5.0 MB of output"),
        ("def mapper(*_): yield 'x' * 6_000_000, 1", "5.0 MB of output"),
        (SENDING + "channel.update(state='succeeded')", "wrote over its channel"),
        (SENDING + "channel.update(error=None); os._exit(3)", "status 3"),
        (
            SENDING + "channel._pipe.write(b'U\\xff\\xff\\xff\\xff'); channel._pipe.flush()",
            "wrote over its channel",
        ),
    ],
)
def test_a_job_that_misbehaves_only_fails(me, source, message):
    job = me.run(python_job(source))
    assert job["state"] == "failed" and message in job["outcome"]["error"]["message"]
    assert len(job["outcome"]["log"]) < 50_000


@pytest.mark.thorough
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_history_survives_the_server_and_its_jobs_do_not(tmp_path, ending):
    with serving(tmp_path / "data", "--jobs", "1") as server:
        done = server.owner.run(python_job(WORD_COUNT))["id"]
        running, queued, cancelled = (server.owner.submit(python_job(RUNAWAY)) for _ in range(3))
        processes = started(server.owner, running)
        assert server.owner.call("GET", f"/jobs/{cancelled}")["ahead"] == 1
        server.owner.call("POST", f"/jobs/{cancelled}/cancel")
        getattr(server.process, ending)()
    with serving(tmp_path / "data") as server:
        states = {job["id"]: job["state"] for job in server.owner.call("GET", "/jobs")}
        assert states == {
            done: "succeeded",
            running: "interrupted",
            queued: "interrupted",
            cancelled: "cancelled",
        }
        assert server.owner.result(done) == "a\t1\n"
    assert all(map(is_gone, processes))
