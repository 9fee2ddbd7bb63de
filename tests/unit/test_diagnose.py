"""From a log to its findings."""

import io
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovenproof.advice import log_text
from ovenproof.advice.diagnose import diagnose, diagnose_file

LOGS = Path(__file__).with_name("logs")
HEALTHY = sorted(LOGS.glob("healthy-*.log"))
FAILED = sorted(set(LOGS.glob("*.log")) - set(HEALTHY))  # Each is named after its root cause.
READY = "INFO:     Application startup complete."
NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device"
ENGINE_DIED = "RuntimeError: Engine core initialization failed. See root cause above."
SUSPECT = "INFO 03-02 10:15:01 [__init__.py:220] No platform detected"
WATCHDOG = "[rank1] Watchdog caught collective operation timeout"


def findings(*lines):
    return diagnose(io.BytesIO("\n".join(lines).encode()), "log")


def verdicts(*lines):
    return [(each.id, each.severity) for each in findings(*lines)]


@pytest.fixture(params=[log_text.BLOCK_BYTES, 1])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(log_text, "BLOCK_BYTES", request.param)


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("log", HEALTHY, ids=lambda log: log.stem)
def test_a_healthy_log_gives_no_finding_however_alarming(log):
    assert diagnose_file(log) == []


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("log", FAILED, ids=lambda log: log.stem)
def test_the_root_cause_is_the_only_finding(log):
    assert [(each.id, each.severity) for each in diagnose_file(log)] == [(log.stem, "error")]


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_finding_gives_the_line_as_an_editor_counts_it_and_without_its_prefixes(ending):
    progress = "\rLoading:   0%\rLoading: 100%"
    prefix = "vllm-1  | \x1b[1;36m(EngineCore pid=30)\x1b[0;0m ERROR 03-02 10:15:09 [core.py:708] "
    (finding,) = findings(ending.join([*[progress] * 40, f"{progress}\r{prefix}{NO_KERNEL}", ENGINE_DIED]))
    assert finding.place == "log:41"
    assert finding.message.endswith(f"\n> {NO_KERNEL}")


def test_a_long_line_is_quoted_around_what_matched():
    (finding,) = findings("x" * 50_000 + f" {NO_KERNEL} " + "y" * 50_000)
    assert NO_KERNEL in finding.message
    assert len(finding.message) < 600


def test_the_message_is_quoted_in_place_of_the_source_line_that_raises_it():
    (finding,) = findings(
        '    raise RuntimeError("Failed to find C compiler.")', "RuntimeError: Failed to find C compiler."
    )
    assert (finding.severity, finding.place) == ("error", "log:2")


def test_an_error_stays_one_under_the_level_of_a_log_collector():
    line = f"INFO 2026-03-02T10:15:09Z [vllm] ERROR 03-02 10:15:09 [core.py:708] {NO_KERNEL}"
    assert verdicts(READY, line) == [("no-kernel-for-gpu", "error")]


def test_the_earlier_of_two_causes_comes_first_unless_it_is_vague():
    port = "OSError: [Errno 98] Address already in use"
    assert [each.id for each in findings(port, NO_KERNEL)] == ["port-in-use", "no-kernel-for-gpu"]
    assert [each.id for each in findings(WATCHDOG, NO_KERNEL)] == ["no-kernel-for-gpu", "nccl-hang"]


@pytest.mark.parametrize(
    "error",
    [
        "(EngineCore pid=30) ERROR 03-02 10:15:09 [core.py:708] ZeroDivisionError: division by zero",
        "AssertionError",
        "frob.runtime.errors.OutOfPatience: it took too long",
        "ERROR 03-02 10:15:09 [client.py:244] FrobError('it took too long')",
        "  Input should be frobbed [type=frob_type, input_value=3]",
        "#7 1.311 E: The frobnicator is jammed",
        "#12 5.230 verify: python3 is 3.13, but `python` says 3.12.",
        "FATAL:   the frobnicator is jammed",
        "slurmstepd: error: the frobnicator is jammed",
    ],
)
def test_an_unknown_failure_shows_the_first_real_error_and_says_that_it_is_unknown(error):
    (finding,) = findings(
        "ERROR 03-02 10:15:09 [core.py:708] EngineCore failed to start.",
        "Traceback (most recent call last):",
        "    raise ValueError(message)",
        error,
        "TypeError: a later one",
        ENGINE_DIED,
    )
    assert (finding.id, finding.severity, finding.place) == ("unknown", "error", "log:4")
    assert "unknown" in finding.message
    assert finding.message.endswith(error[-14:])


def test_an_unknown_error_outranks_the_hang_that_follows_it_and_any_suspect():
    assert verdicts(SUSPECT, "KeyError: 'w13'", WATCHDOG) == [
        ("unknown", "error"),
        ("nccl-hang", "error"),
        ("gpu-not-visible", "warning"),
    ]


def test_a_failure_with_no_reason_given_is_still_a_failure():
    assert verdicts(ENGINE_DIED) == [("unknown", "error")]
    assert verdicts(READY, "probe: chat FAILED: the server exited with status 1") == [("unknown", "error")]


def test_a_request_that_fails_on_a_healthy_port_is_a_failure():
    health = 'INFO:     127.0.0.1:40112 - "GET /health HTTP/1.1" 200 OK'
    assert verdicts(READY, health, "KeyError: 'w13'", health) == [("unknown", "error")]


def test_a_suspect_counts_only_in_a_run_that_did_not_get_going():
    assert verdicts(SUSPECT) == [("gpu-not-visible", "warning")]
    assert verdicts(SUSPECT, ENGINE_DIED) == [("gpu-not-visible", "warning"), ("unknown", "error")]
    assert verdicts(SUSPECT, READY) == verdicts(READY, SUSPECT) == []


def test_a_crash_before_a_restart_is_a_warning_and_comes_last():
    assert verdicts(NO_KERNEL, ENGINE_DIED, READY, "KeyError: 'w13'") == [
        ("unknown", "error"),
        ("no-kernel-for-gpu", "warning"),
    ]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("chat FAILED: the answer repeats '!'", "garbage-output"),
        ("chat FAILED: the answer is empty: the model stopped in its reasoning", "reasoning-used-all-tokens"),
        ("chat FAILED: the answer lacks 'Lisbon' 'That is not supported'", "smoke-check-failed"),
        ("stream FAILED: the stream broke off after 3 chunks", "smoke-check-failed"),
        ("start FAILED: not ready after 600 s: Connection refused", "engine-start-timeout"),
        ("start FAILED: the model cannot be served: there are no weights. Run fetch.", "model-incomplete"),
        ("long-prompt FAILED: the answer is a jumble of tokens", "garbage-output"),
        ("long-prompt FAILED: no whole answer came in 300 s", "engine-stalled"),
        ("logprobs FAILED: some log-probabilities are not finite numbers", "garbage-output"),
        ("tools FAILED: the call came back as text, so the tool parser does not suit", "parser-mismatch"),
        ("chat FAILED: /v1/chat/completions gave HTTP 401: Unauthorized", "api-key-wrong"),
    ],
)
def test_the_faults_of_the_smoke_test_have_causes(fault, cause):
    assert verdicts(f"probe: {fault}") == [(cause, "error")]


NO_TEMPLATE = "As of transformers v4.44, default chat template is no longer allowed"
SMOKE_OF_BASE_MODEL = (
    READY,
    "probe: start passed",
    f"(APIServer pid=7) ERROR 03-02 10:16:00 [serving.py:257] ValueError: {NO_TEMPLATE}",
    '(APIServer pid=7) INFO:     127.0.0.1:40112 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request',
)
PASSED = "probe: long-prompt passed 'marmalade'"
CRASH = "(EngineCore pid=30) RuntimeError: CUDA error: an illegal memory access was encountered"
DIED = "probe: stream FAILED: the server exited with status 1"


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    ("rest", "causes"),
    [
        ((PASSED,), []),
        (("probe: stream passed",), []),
        (("ValueError: xgrammar does not take this schema", PASSED), []),
        ((PASSED, CRASH), ["gpu-kernel-crashed"]),
        ((CRASH, PASSED, PASSED, DIED), ["gpu-kernel-crashed"]),
        ((CRASH, DIED, PASSED), ["gpu-kernel-crashed"]),
        (("probe: completions FAILED: the answer lacks 'Lisbon'", PASSED), ["smoke-check-failed"]),
        (
            (PASSED, f"probe: chat FAILED: /v1/chat/completions gave HTTP 400: {NO_TEMPLATE}"),
            ["no-chat-template"],
        ),
        ((), ["no-chat-template"]),
    ],
)
def test_an_error_that_the_smoke_test_provoked_and_accepted_is_no_failure(rest, causes):
    assert verdicts(*SMOKE_OF_BASE_MODEL, *rest) == [(cause, "error") for cause in causes]


@pytest.mark.usefixtures("any_block_size")
def test_a_crash_is_not_excused_by_a_start_that_passed():
    assert verdicts(READY, CRASH, "probe: start passed") == [("gpu-kernel-crashed", "error")]


@pytest.mark.parametrize(
    ("outer", "inner", "cause"),
    [
        ("/vllm/v1/core.py", "/vllm/config/parallel.py", "setting-refused"),
        ("/vllm/v1/core.py", "/vllm/lora/peft_helper.py", "adapter-does-not-fit"),
        ("/vllm/config/parallel.py", "/frob/inner.py", "unknown"),
    ],
)
def test_the_code_that_raised_an_error_tells_its_kind(outer, inner, cause):
    frames = [f'  File "/opt{path}", line 9, in check' for path in (outer, inner)]
    statement = ["    raise ValueError(", "    ...<2 lines>...", "    )"]
    log = [frames[0], "    check()", frames[1], *statement, "ValueError: frobs and knobs differ"]
    assert verdicts(*log) == [(cause, "error")]


def test_a_warning_that_repeats_does_not_hide_the_same_words_as_an_error():
    warnings = [f"WARNING 03-02 10:15:07 try {number}: Address already in use" for number in range(50)]
    (finding,) = findings(*warnings, "ERROR 03-02 10:15:08 try 50: Address already in use")
    assert (finding.id, finding.severity, finding.place) == ("port-in-use", "error", "log:51")


@pytest.mark.parametrize(
    ("line", "change"),
    [
        ("vllm: error: unrecognized arguments: --no-frob 3", "serve.args.frob=null"),
        (
            "ValueError: To serve at least one request with the model's max seq len (131072). "
            "Based on the available memory, the estimated maximum model length is 49152.",
            "serve.args.max-model-len=49152",
        ),
        (
            "ValueError: max_num_seqs (1024) exceeds available Mamba cache blocks (856).",
            "serve.args.max-num-seqs=856",
        ),
        (
            "Value error, User-specified max_model_len (8192) is greater than the derived max_model_len "
            "(max_position_embeddings=2048.0 or model_max_length=None in model's config.json).",
            "serve.args.max-model-len=2048",
        ),
        ("NotFoundError: The model `org/llama` does not exist.", "serve.args.served-model-name=org/llama"),
    ],
)
def test_the_fix_takes_its_values_from_the_line(line, change):
    assert f"`--set {change}`" in findings(line)[0].fix


def test_an_unconfirmed_fix_says_so():
    assert "unconfirmed" in findings(NO_KERNEL)[0].fix
    assert "unconfirmed" not in findings("KeyError: 'getpwuid(): uid not found: 4711'")[0].fix


@given(st.binary(max_size=60), st.binary(max_size=60))
def test_no_bytes_around_a_failure_hide_it_or_reach_the_terminal(before, after):
    first = diagnose(io.BytesIO(b"%s\n%s %s" % (before, NO_KERNEL.encode(), after)), "log")[0]
    assert first.id == "no-kernel-for-gpu"
    assert all(line.isprintable() for line in first.message.split("\n"))


@pytest.mark.parametrize("filler", [b"INFO 03-02 10:15:01 [loggers.py:1] Engine 000\n", b"no end of line "])
def test_memory_does_not_grow_with_the_log(filler, tmp_path):
    log = tmp_path / "large.log"
    log.write_bytes(filler * (24 * 2**20 // len(filler)) + NO_KERNEL.encode())
    findings(READY)  # Load the rules first.
    tracemalloc.start()
    try:
        (finding,) = diagnose_file(log)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert finding.id == "no-kernel-for-gpu"
    assert peak < 12 * 2**20


def test_the_task_reads_a_file_or_standard_input_and_succeeds_whatever_it_finds(workspace):
    workspace.write("server.log", NO_KERNEL)
    (finding,) = workspace.json("diagnose", "--log", "server.log")["findings"]
    assert (finding["id"], finding["place"]) == ("no-kernel-for-gpu", "server.log:1")
    assert "at: stdin:2" in workspace.run("diagnose", "--log", "-", feed=f"\n{NO_KERNEL}").stdout
    assert workspace.run("diagnose", feed=READY).stdout == "The log shows no failure.\n"


def test_the_task_explains_a_log_that_it_cannot_read(workspace):
    assert "absent.log: No such file or directory" in workspace.error("diagnose", "--log", "absent.log")


def test_ptx_that_the_driver_cannot_compile_is_explained_and_a_geforce_is_told_to_do_without_compatibility():
    (finding,) = findings(
        "RuntimeError: CUDA error: the provided PTX was compiled with an unsupported toolchain."
    )
    assert finding.id == "driver-too-old"
    assert "only as PTX" in finding.fix
    (finding,) = findings("RuntimeError: Error 804: forward compatibility was attempted on non supported HW")
    assert "Leave VLLM_ENABLE_CUDA_COMPATIBILITY unset" in finding.fix


@pytest.mark.parametrize(
    ("model", "cause"),
    [("org/llama-70b", "hf-hub-unreachable"), ("/models/llama", "model-path-not-visible")],
)
def test_a_config_that_is_not_found_is_blamed_on_a_mount_only_for_a_path(model, cause):
    assert verdicts(f"ValueError: No supported config format found in {model}") == [(cause, "error")]
