# mypy: disable-error-code="import-not-found, import-untyped"
"""Times greedy decoding on the CPU beside onnxruntime-genai's own loop, in alternating rounds."""

import argparse
import json
import random
import time
from pathlib import Path
from statistics import median

import engine

PROMPT_TOKENS = 128
NEW_TOKENS = 48
END_TOKEN = 2
# Lets the last runner's threads stop spinning.
PAUSE = 0.2


class Peer:
    def __init__(self, folder: Path) -> None:
        # Imported only now that `engine` has turned telemetry off.
        import onnxruntime_genai

        self.genai = onnxruntime_genai
        config = self.genai.Config(str(folder))
        options = {"intra_op_num_threads": engine.THREADS}
        config.overlay(json.dumps({"model": {"decoder": {"session_options": options}}}))
        self.model = self.genai.Model(config)

    def step(self, prompt: list[int]) -> float:
        parameters = self.genai.GeneratorParams(self.model)
        length = len(prompt) + NEW_TOKENS
        parameters.set_search_options(do_sample=False, min_length=length, max_length=length)
        generator = self.genai.Generator(self.model, parameters)
        generator.append_tokens(prompt)
        # The first token comes from the prompt's logits, and costs no pass.
        start = time.perf_counter()
        for _ in range(NEW_TOKENS):
            generator.generate_next_token()
        return (time.perf_counter() - start) / (NEW_TOKENS - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exported", type=Path, help="the model as onnxruntime-genai's builder exports it in int8")
    parser.add_argument("--model", default="135m")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    peer = Peer(arguments.exported)
    steps: dict[str, list[float]] = {"genai": [], "medrule, genai's graph": [], "medrule, our graph": []}
    with engine.load(arguments.exported, "own") as same, engine.load(engine.pull(arguments.model), "int8") as ours:
        for seed in range(arguments.rounds + 1):
            prompt = random.Random(seed).choices(range(100, 20_000), k=PROMPT_TOKENS)
            job: engine.Job = {"prompt": prompt, "max_tokens": NEW_TOKENS, "banned": [END_TOKEN]}
            for times, runner in zip(steps.values(), (None, same, ours), strict=True):
                time.sleep(PAUSE)
                times.append(runner.run(job)[0].step if runner else peer.step(prompt))

    print("| Loop | Tokens a second | Ratio to genai: median (range) |")
    for name, times in steps.items():
        # The first round warms up.
        ratios = [theirs / step for theirs, step in zip(steps["genai"][1:], times[1:], strict=True)]
        print(
            f"| {name} | {1 / median(times[1:]):.0f} | {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) |"
        )


if __name__ == "__main__":
    main()
