"""Error lines from public reports keep their diagnosis.

Each row of logs/reports.jsonl credits its report. The causes are model-labelled; some lines are shortened.
These rows shaped the rules, so they guard against regressions and say nothing of accuracy.
"""

import io
import json
from pathlib import Path

import pytest

from ovenproof.advice.diagnose import diagnose

ROWS = (Path(__file__).with_name("logs") / "reports.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("report", [json.loads(row) for row in ROWS], ids=lambda report: report["id"])
def test_the_cause_of_a_public_report_is_named_first(report):
    findings = diagnose(io.BytesIO("\n".join(report["lines"]).encode()), "log")
    assert findings[0].id == report["id"], report["source"]
