# mypy: disable-error-code="import-not-found, import-untyped"
"""The Rust engine, as the benchmarks see it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = Path(os.environ.get("MEDRULE_EXAMPLES", ROOT / "target/release/examples"))
THREADS = min(len(os.sched_getaffinity(0)), 8)

Job = dict[str, object]


@dataclass
class Answer:
    """Times are in seconds."""

    tokens: list[int]
    text: str
    log_probability: float
    seconds: float
    steps: int
    prefill: float
    steering: float
    sampling: float

    @property
    def step(self) -> float:
        """The whole cost of a token after the prompt: model, steering, sampling and scheduling."""
        return (self.seconds - self.prefill) / self.steps


class Engine:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        loaded = json.loads(self._read())
        self.placement: str = loaded["placement"]
        self.load_seconds: float = loaded["seconds"]

    def run(self, *jobs: Job) -> list[Answer]:
        print(json.dumps(jobs), file=self.process.stdin, flush=True)
        return [Answer(**answer) for answer in json.loads(self._read())]

    def logits(self, prompts: list[list[int]], continuations: list[list[int]]) -> NDArray[np.float32]:
        """The logits before each token of the continuations, which are decoded as one batch."""
        with tempfile.TemporaryDirectory() as folder:
            jobs: list[Job] = [
                {"prompt": prompt, "forced": forced, "max_tokens": len(forced), "logits_file": f"{folder}/{index}"}
                for index, (prompt, forced) in enumerate(zip(prompts, continuations, strict=True))
            ]
            self.run(*jobs)
            values = np.concatenate([np.fromfile(f"{folder}/{index}", dtype="<f4") for index in range(len(jobs))])
        return values.reshape(sum(map(len, continuations)), -1)

    def _read(self) -> str:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise SystemExit("the engine stopped")
        return line


def example(name: str) -> Path:
    if not (EXAMPLES / name).exists():
        raise SystemExit("first run `cargo build --release --examples`")
    return EXAMPLES / name


def pull(model: str) -> Path:
    return Path(subprocess.check_output([example("model-pull"), model, "cpu"], text=True).strip())


@contextmanager
def load(folder: Path, precision: str, device: str = "cpu", max_batch: int = 8) -> Iterator[Engine]:
    command = [str(part) for part in (example("model-driver"), folder, device, precision, max_batch, THREADS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Engine(process)
