"""Runs the job in Spark's local mode. MEDRULE is the path of the binary."""

import json
import os
import subprocess
import sys
from pathlib import Path

NOTES = ["Takes warfarin. Start fluconazole.", "Takes metformin.", "Café. Takes simvastatin.\nStart clarithromycin."]


def test_findings_and_errors_equal_a_single_runs(tmp_path: Path) -> None:
    binary = os.environ["MEDRULE"]
    lines = [json.dumps({"text": NOTES[n % 3]} | ({"id": n} if n % 2 else {}), ensure_ascii=False) for n in range(600)]
    lines[100:100] = ["", ""]
    lines[450:450] = ['{"text": broken']
    log, output = tmp_path / "log.jsonl", tmp_path / "findings"
    log.write_text("\n".join(lines) + "\n", encoding="utf-8")

    single = subprocess.run([binary, "check", log, "--format", "jsonl"], capture_output=True, text=True)
    job = [sys.executable, Path(__file__).with_name("check.py"), log, "--output", output, "--binary", binary]
    local = {
        "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    spark = subprocess.run([*job, "--partitions", "4"], capture_output=True, text=True, env=os.environ | local)

    assert spark.returncode == single.returncode == 2, spark.stderr
    assert single.stderr.splitlines()[0] in spark.stderr
    parts = sorted(output.glob("part-*"))
    found = [json.loads(line) for part in parts for line in part.read_text(encoding="utf-8").splitlines()]
    assert len(parts) >= 4 and len(found) >= 400
    assert found == [json.loads(line) for line in single.stdout.splitlines()]
