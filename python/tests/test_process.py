"""Living in a Python process: forks, threads, signals, memory and bad input."""

import ctypes
import gc
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import skewless

pytestmark = pytest.mark.filterwarnings("ignore:This process.*is multi-threaded")

ROW = {"age": 31, "country": "DE", "plan": "pro", "months": 3, "spend": 2.5, "support_calls": 0, "autopay": True}


def in_a_fork(work):
    """Returns what the work gives in a forked process."""
    reader, writer = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: writer.send(work()))
    child.start()
    try:
        assert reader.poll(60), "the forked process hangs"
        return reader.recv()
    finally:
        child.join(10)
        child.kill()


def test_a_pipeline_works_after_a_fork_and_after_another(pipeline, churn):
    def work():
        # These results are many enough that Go's collector, with its threads, must run.
        for _ in range(100):
            pipeline.describe()
        return pipeline.transform(churn)["x"].tobytes()

    want = work()
    assert in_a_fork(lambda: (work(), in_a_fork(work))) == (want, want)
    assert work() == want


def test_what_was_made_before_a_fork_can_be_dropped_after_it(pipeline):
    made = [skewless.load(pipeline.text)]
    made.append(made[0].transform(ROW)["x"])

    def work():
        fresh = skewless.load(pipeline.text)
        kept = made.pop().tolist()
        made.clear()
        gc.collect()
        return fresh.transform(ROW)["x"].tolist() == kept

    assert in_a_fork(work)


def test_a_fork_that_python_is_not_told_of(pipeline):
    want = pipeline.transform(ROW)["x"].tolist()
    child = ctypes.PyDLL(None).fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            for _ in range(1000):
                pipeline.describe()
            os._exit(0 if pipeline.transform(ROW)["x"].tolist() == want else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_statistics_go_on_after_a_fork(churn):
    statistics = skewless.Statistics().add(churn)
    assert in_a_fork(lambda: statistics.add(churn[:5]).summary().rows) == len(churn) + 5
    assert statistics.summary().rows == len(churn)


def test_a_fork_while_other_threads_are_in_a_call(pipeline, churn):
    stop = threading.Event()

    def keep_busy():
        while not stop.is_set():
            pipeline.transform(churn)

    with ThreadPoolExecutor(2) as pool:
        busy = [pool.submit(keep_busy) for _ in range(2)]
        try:
            got = [in_a_fork(lambda: pipeline.transform(ROW)["x"].tolist()) for _ in range(3)]
        finally:
            stop.set()
    assert [thread.result() for thread in busy] == [None, None]
    assert got == 3 * [pipeline.transform(ROW)["x"].tolist()]


def test_threads_share_a_pipeline_and_statistics(pipeline, churn):
    want = pipeline.transform(churn)["x"]
    rows = churn.to_dict("records")
    statistics = skewless.Statistics()

    def work(start):
        batch = churn[start : start + 300] if start % 2 else rows[start : start + 300]
        statistics.add(batch)
        return np.array_equal(pipeline.transform(batch)["x"], want[start : start + 300])

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(200)))
    assert statistics.summary().rows == 200 * 300


def slow_job():
    """Returns a pipeline, and a batch that would take it many seconds."""
    features = {f"f{i}": {"op": "expr", "expr": f"sin(exp({f'f{i - 1}' if i else 'v'}))"} for i in range(200)}
    spec = {"skewless": 1, "inputs": {"v": {"type": "float64"}}, "features": features, "outputs": ["f199"]}
    return skewless.load(spec), np.ones(20_000_000, np.int8)


def test_ctrl_c_stops_a_long_call_while_other_threads_run():
    pipeline, batch = slow_job()
    want = pipeline.transform(batch[:3])["f199"].tolist()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can fire during the call only if that has released the global lock.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    started = time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            pipeline.transform(batch)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert time.process_time() - started < 5
    assert pipeline.transform(batch[:3])["f199"].tolist() == want


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_a_million_calls_leave_memory_flat(pipeline, churn):
    frame = churn[:2]

    def work(calls):
        for call in range(calls):
            pipeline.transform(ROW)
            if call % 200 == 0:
                pipeline.transform(frame)
                pipeline.validate({"age": "old", f"key {call}": 1})
            if call % 2000 == 0:
                skewless.load(pipeline.text).transform(ROW)
        gc.collect()
        return resident_bytes(), sys.getallocatedblocks()

    def growth():  # a new process has no memory left over from other tests to grow into
        before = work(100_000)
        return np.subtract(work(1_000_000), before)

    resident, objects = in_a_fork(growth)
    assert resident < 8 << 20
    assert objects < 1000


def holding_itself():
    value = []
    value += [value, value]
    return value


def nested(depth):
    value = 1
    for _ in range(depth):
        value = [value]
    return value


BAD_BATCHES = {
    "None": None,
    "a number": 3,
    "a file's name": "train.csv",
    "a generator": (row for row in [ROW]),
    "a set": {1},
    "a class": dict,
    "rows that are lists": [[1, 2]],
    "a row that is None": [ROW, None],
    "an array of no dimension": np.array(1),
    "an array of three dimensions": np.ones((2, 2, 2)),
    "an array with no names": np.ones((2, 2)),
    "an object": ROW | {"age": object()},
    "a complex number": ROW | {"age": 1j},
    "a huge integer": ROW | {"months": 10**5000, "support_calls": 10**5000},
    "a list that holds itself": ROW | {"devices": holding_itself()},
    "deep lists": ROW | {"age": nested(5000)},
    "text that is not JSON": skewless.jsonl(b"{\xff"),
    "bytes that are no tf.Example": skewless.examples([b"\xff\xff"]),
}


@pytest.mark.parametrize("name", BAD_BATCHES)
def test_bad_input_raises_and_the_pipeline_goes_on(pipeline, name):
    want = pipeline.transform(ROW)["x"].tolist()
    with pytest.raises(skewless.SkewlessError) as raised:
        pipeline.transform(BAD_BATCHES[name])
    assert raised.value.code != "internal"
    assert pipeline.transform(ROW)["x"].tolist() == want


def test_rows_that_change_while_they_are_read(pipeline):
    class Shrinking(float):
        def __float__(self):
            rows.clear()
            return 1.0

    rows = [ROW | {"age": Shrinking()}, ROW]
    with pytest.raises(IndexError):
        pipeline.transform(rows)


ODD_VALUES = [None, True, -1, 2**64, 1.5, float("nan"), "", "7", "a|b", "\0", "\ud800", b"\xff", np.float16(1), 1j, ...]


def odd_value(draw, depth=0):
    kind = draw.randrange(8 if depth < 3 else 6)
    if kind < 6:
        return draw.choice(ODD_VALUES)
    items = [odd_value(draw, depth + 1) for _ in range(draw.randrange(4))]
    return items if kind == 6 else {draw.choice([*ROW, "devices", *ODD_VALUES]): item for item in items}


def test_no_mix_of_odd_values_is_taken_for_a_bug(pipeline):
    draw = random.Random(1)
    for _ in range(300):
        keys = draw.sample([*ROW, "devices", "churned", "Age", "contry", "", "\0keys"], draw.randrange(8))
        rows = [{key: odd_value(draw) for key in keys} for _ in range(draw.randrange(1, 5))]
        for batch in rows, skewless.columns({key: [row[key] for row in rows] for key in keys}):
            for call in pipeline.transform, pipeline.validate, skewless.infer:
                try:
                    call(batch)
                except skewless.SkewlessError as error:
                    assert error.code != "internal", rows


def test_ctrl_c_stops_the_command():
    command = [sys.executable, "-m", "skewless", "preview"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as preview:
        try:
            assert preview.stdout.readline().startswith(b"http://127.0.0.1:")
            preview.send_signal(signal.SIGINT)
            assert preview.wait(30) == 0
        finally:
            preview.kill()
