"""A log that no rule explains is never called healthy, and one that cannot be read is refused."""

import bz2
import gzip
import io
import lzma
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from unit.test_diagnose import findings

from ovenproof.advice.diagnose import diagnose
from ovenproof.advice.explain import diagnosed, explanation
from ovenproof.advice.log_text import UnreadableLogError
from ovenproof.system.errors import LoggedError, OvenproofError

STARTING = "(APIServer pid=7) INFO 03-02 10:15:04 [utils.py:233] non-default args: {'model': '/models/a'}"
LOADING = "(EngineCore pid=30) INFO 03-02 10:15:09 [runner.py:50] Starting to load model /models/a..."
READY = "(APIServer pid=7) INFO:     Application startup complete."
STOPPING = "(APIServer pid=7) INFO:     Shutting down"
ENGINE_DIED = "(APIServer pid=7) RuntimeError: Engine core initialization failed. See root cause above."
SUSPECT = (
    "WARNING 03-02 10:15:07 [envs.py:1] Unknown vLLM environment variable detected: VLLM_ATTENTION_BACKEND"
)
SIGTERM = "(EngineCore pid=30) INFO 03-02 10:20:00 [shutdown] EngineCore: trigger received signal=SIGTERM"
LEAK = "resource_tracker.py:279: UserWarning: resource_tracker: There appear to be 1 leaked semaphore objects"
NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n"


def ids(*lines):
    return [finding.id for finding in findings(*lines)]


def quotes(finding):
    return finding.message.split("\n> ")[1:]


def worker(number, message):
    return f"(Worker_TP{number} pid=4{number}) ERROR 03-02 10:15:09 [multiproc_executor.py:870] {message}"


def test_the_root_exception_of_the_first_process_that_failed_is_shown_with_its_frame():
    (finding,) = findings(
        "(APIServer pid=7) FrobError: a thread that nobody needs has ended",
        worker(0, "RuntimeError: Connection closed by peer"),
        worker(1, "WorkerProc failed to start."),
        worker(1, '  File "/opt/frob/outer.py", line 3, in start'),
        worker(1, "    load()"),
        worker(1, '  File "/opt/frob/inner.py", line 9, in load'),
        worker(0, '  File "/opt/frob/other.py", line 1, in wait'),
        worker(1, "    share = size / count"),
        worker(1, "            ~~~~~^~~~~~~"),
        worker(1, "ZeroDivisionError: division by zero"),
        worker(1, "FrobError: raised while handling that"),
        ENGINE_DIED,
    )
    assert (finding.id, finding.severity, finding.place) == ("unknown", "error", "log:10")
    assert quotes(finding) == [
        'File "/opt/frob/inner.py", line 9, in load',
        "share = size / count",
        "ZeroDivisionError: division by zero",
    ]


def test_an_error_in_a_build_step_that_passed_does_not_hide_the_one_that_failed():
    (finding,) = findings(
        "#7 1.2 error: an optional tool is absent",
        "#7 DONE 2.0s",
        "#8 0.4 error: the frobnicator is jammed",
        '#8 ERROR: process "/bin/sh -c frob" did not complete successfully: exit code: 1',
    )
    assert quotes(finding) == ["error: the frobnicator is jammed"]


def test_a_process_that_died_without_a_word_is_shown_with_its_last_step():
    (finding,) = findings(
        STARTING, LOADING, "(APIServer pid=7) Traceback (most recent call last):", ENGINE_DIED
    )
    assert (finding.id, finding.severity) == ("unknown", "error")
    assert quotes(finding)[0] == "Starting to load model /models/a..."


@pytest.mark.parametrize(
    "before",
    [[], [SUSPECT], ["#13 naming to example:1 done"], [STARTING, READY], [STARTING, READY, STOPPING]],
    ids=["alone", "suspect", "after a build", "restarted", "stopped and restarted"],
)
def test_a_start_that_never_ends_shows_where_the_log_stops(before):
    finding = findings(*before, STARTING, LOADING, LEAK, "", "")[-1]
    assert (finding.id, finding.severity, finding.place) == ("unknown", "warning", f"log:{len(before) + 2}")
    assert quotes(finding) == ["Starting to load model /models/a..."]


def test_a_progress_bar_is_quoted_as_it_last_stood():
    (finding,) = findings(STARTING, "\rLoading shards:   0%\rLoading shards:  25%")
    assert quotes(finding) == ["Loading shards:  25%"]


def test_an_error_counts_again_once_a_stopped_server_is_restarted():
    (finding,) = findings(
        STARTING, READY, STOPPING, "FrobError: on the way out", STARTING, "FrobError: jammed"
    )
    assert quotes(finding) == ["FrobError: jammed"]


def test_a_wait_is_a_hang_only_where_the_log_stops():
    waiting = "(Worker_TP0 pid=41) INFO 03-02 10:15:09 [pynccl.py:111] vLLM is using nccl==2.27.5"
    assert ids(SUSPECT, waiting) == ["worker-hang-at-start", "attention-backend-env-stale"]
    assert ids(waiting, LOADING) == ["unknown"]
    assert ids(waiting, READY) == []


def test_sigterm_is_a_cause_only_of_errors_that_follow_it():
    assert ids(READY, SIGTERM) == []
    assert ids(READY, SIGTERM, "EngineDeadError: EngineCore encountered an issue.") == ["killed-by-sigterm"]
    assert ids(READY, "probe: chat FAILED: the answer lacks 'Lisbon'", SIGTERM) == ["smoke-check-failed"]


def test_a_kind_of_error_is_named_only_for_the_first_error_and_never_over_a_proven_cause():
    missing = "ModuleNotFoundError: No module named 'frob'"
    inspection = "ValueError: Model architectures ['Frob'] failed to be inspected."
    assert ids(missing, inspection) == ["python-package-missing", "model-inspection-failed"]
    assert ids("FrobError: jammed", missing) == ["unknown"]
    assert ids(missing, NO_KERNEL) == ["no-kernel-for-gpu"]
    assert ids(f"DEBUG 03-02 10:15:01 [__init__.py:1] No ROCm: {missing}") == ["unknown"]


@pytest.mark.parametrize(
    "end",
    [
        READY,
        "main: server is listening on http://127.0.0.1:8080 - starting the main loop",
        "[2026-03-02 10:15:09] The server is fired up and ready to roll!",
        "probe: chat passed 'RuntimeError: CUDA out of memory is a common message'",
        "Processed prompts: 100%|##########| 4/4",
        "#14 exporting to client directory",
        "[2/2] COMMIT ovenproof/example:1",
        "INFO:    Build complete: example.sif",
    ],
)
def test_every_kind_of_run_that_got_going_is_quiet(end):
    assert findings(STARTING, LOADING, end) == []


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (gzip.compress(NO_KERNEL.encode()), "zcat FILE"),
        (lzma.compress(NO_KERNEL.encode()), "xzcat FILE"),
        (bz2.compress(NO_KERNEL.encode()), "bzcat FILE"),
        (NO_KERNEL.encode("utf-16"), "iconv -f UTF-16 "),
        (NO_KERNEL.encode("utf-16-le"), "iconv -f UTF-16LE"),
        (NO_KERNEL.encode("utf-16-be"), "iconv -f UTF-16BE"),
        (b"", "2>&1"),
        (b" \r\n\x1b[0m\n", "2>&1"),
    ],
    ids=["gzip", "xz", "bzip2", "utf-16", "utf-16-le", "utf-16-be", "empty", "blank"],
)
def test_a_log_that_is_not_text_is_refused_with_the_remedy(content, remedy):
    with pytest.raises(OvenproofError) as refusal:
        diagnose(io.BytesIO(content), "log")
    assert remedy in refusal.value.remedy


def test_the_task_fails_on_an_empty_log(workspace):
    workspace.write("server.log", "")
    assert "The log is empty: server.log." in workspace.error("diagnose", "--log", "server.log")


def test_a_log_that_was_emptied_in_place_or_pasted_from_a_web_page_is_read():
    assert ids("\0" * 50_000 + NO_KERNEL) == ids(NO_KERNEL.replace(" ", "\xa0")) == ["no-kernel-for-gpu"]


def test_an_empty_log_does_not_replace_the_failure_that_it_belongs_to(tmp_path):
    log = tmp_path / "server.log"
    log.touch()
    assert "empty" in explanation(log)
    with pytest.raises(OvenproofError, match="The build failed"), diagnosed():
        raise LoggedError("The build failed.", "", log)


@pytest.mark.parametrize(
    "code", ["\x1b[2J", "\x1b]0;title\x07", "\x1b]8;;http://a\x1b\\", "\x1b(0", "\x1b[>4;2m"]
)
def test_terminal_codes_neither_hide_a_cause_nor_reach_the_terminal(code):
    line = NO_KERNEL.replace("kernel", f"{code}kernel")
    assert quotes(findings(line)[0]) == [NO_KERNEL.strip()]
    with pytest.raises(OvenproofError) as failure, diagnosed():
        raise OvenproofError(f"The step failed:\n{line}")
    assert failure.value.cause == f"The step failed:\n{NO_KERNEL.strip()}"


@given(st.binary(min_size=1, max_size=200), st.sampled_from([b"", b"\0" * 40_000, b"\r" * 40_000]))
def test_any_bytes_are_refused_or_give_a_finding_that_is_safe_to_print(content, padding):
    with suppress(UnreadableLogError):
        found = diagnose(io.BytesIO(content + padding), "log")
        assert found
        assert all(line.isprintable() for finding in found for line in str(finding).split("\n"))
