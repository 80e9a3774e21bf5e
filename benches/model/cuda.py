# mypy: disable-error-code="import-not-found, import-untyped"
"""Benchmarks CUDA decoding beside PyTorch, and checks its greedy tokens against the CPU's. It needs no network.

The model has SmolLM2-360M's architecture and random weights. `--rehearse` runs the same steps on the CPU, cut short.
"""

import argparse
import random
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import engine
import torch
from tokenizers import Tokenizer, models
from transformers import CompileConfig, LlamaConfig, LlamaForCausalLM, LogitsProcessorList

VOCABULARY = 49_152
END_TOKEN = 2
# Stands in for a controller. The penalty is the same as the driver's.
PENALIZED = list(range(1000, 1512))
PENALTY = 2.0
NEEDED_AGREEMENT = 0.99


@dataclass
class Plan:
    device: str
    precision: str
    prompt_tokens: int
    # Each is a batch size and its number of new tokens.
    workloads: list[tuple[int, int]]
    rounds: int
    agreement_prompts: int


FULL = Plan("cuda", "fp16", 128, [(1, 64), (64, 32)], rounds=7, agreement_prompts=32)
REHEARSAL = Plan("cpu", "fp32", 16, [(1, 8), (64, 4)], rounds=1, agreement_prompts=4)


def write_random_model(folder: Path, layers: int) -> Any:
    torch.manual_seed(0)
    config = LlamaConfig.from_dict(
        {
            "vocab_size": VOCABULARY,
            "hidden_size": 960,
            "intermediate_size": 2560,
            "num_hidden_layers": layers,
            "num_attention_heads": 15,
            "num_key_value_heads": 5,
            "max_position_embeddings": 8192,
            "rms_norm_eps": 1e-5,
            "rope_theta": 100_000,
            "tie_word_embeddings": True,
            "eos_token_id": END_TOKEN,
            "pad_token_id": END_TOKEN,
        }
    )
    # Rounded to half precision, so that every graph gets the same weights.
    model = LlamaForCausalLM(config).half().eval()
    model.save_pretrained(folder)
    words = models.WordLevel({str(token): token for token in range(VOCABULARY)}, unk_token="0")
    Tokenizer(words).save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text("{}")
    return model


def random_prompt(chance: random.Random, length: int) -> list[int]:
    return chance.choices(range(END_TOKEN + 1, VOCABULARY), k=length)


def jobs(prompts: list[list[int]], tokens: int) -> list[engine.Job]:
    return [{"prompt": p, "max_tokens": tokens, "banned": [END_TOKEN], "penalized": PENALIZED} for p in prompts]


def rounds(plan: Plan, batch: int) -> list[list[list[int]]]:
    """New prompts for each round, so that no prefix is reused. The first two rounds warm up."""
    chance = random.Random(batch)
    return [[random_prompt(chance, plan.prompt_tokens) for _ in range(batch)] for _ in range(plan.rounds + 2)]


def time_ours(ours: engine.Engine, plan: Plan, batch: int, tokens: int) -> float:
    last = [ours.run(*jobs(prompts, tokens))[-1] for prompts in rounds(plan, batch)][2:]
    seconds, step = median(answer.seconds for answer in last), median(answer.step for answer in last)
    share = median(answer.steering / answer.steps / answer.step for answer in last)
    print(
        f"medrule, {batch} x {tokens} tokens: {seconds * 1000:.0f} ms in all, {step * 1000:.2f} ms a step, "
        f"{share:.1%} of it in one request's steering",
        flush=True,
    )
    return seconds


def time_pytorch(model: Any, plan: Plan, batch: int, tokens: int) -> float:
    bias = torch.zeros(VOCABULARY, device=plan.device)
    bias[PENALIZED], bias[END_TOKEN] = -PENALTY, -torch.inf
    processors = LogitsProcessorList([lambda _, scores: scores + bias])
    compiling: Any = CompileConfig()
    # transformers compiles only on accelerators, unless it is told otherwise.
    compiling._compile_all_devices = True
    times = []
    for prompts in rounds(plan, batch):
        ids = torch.tensor(prompts, device=plan.device)
        start = time.perf_counter()
        output = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=tokens,
            do_sample=False,
            logits_processor=processors,
            cache_implementation="static",
            compile_config=compiling,
        ).tolist()
        times.append(time.perf_counter() - start)
        assert len(output[0]) == plan.prompt_tokens + tokens
    return median(times[2:])


def agreement(ours: engine.Engine, folder: Path, plan: Plan) -> float:
    """The share of positions where the device's best token is the CPU's, along the CPU's greedy continuations."""
    chance = random.Random(0)
    prompts = [random_prompt(chance, chance.randint(2, plan.prompt_tokens)) for _ in range(plan.agreement_prompts)]
    with engine.load(folder, "fp32") as cpu:
        continuations = [answer.tokens for answer in cpu.run(*jobs(prompts, 32))]
    logits = ours.logits(prompts, continuations)
    logits[:, PENALIZED] -= PENALTY
    logits[:, END_TOKEN] = -torch.inf
    expected = [token for tokens in continuations for token in tokens]
    share = float((logits.argmax(-1) == expected).mean())
    print(f"greedy tokens that agree with the CPU's in fp32: {share:.2%} of {len(expected)}", flush=True)
    return share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true")
    parser.add_argument("--layers", type=int, default=32, help="fewer make a quicker rehearsal")
    parser.add_argument("--skip-pytorch", action="store_true", help="its compilation takes minutes")
    arguments = parser.parse_args()
    plan = REHEARSAL if arguments.rehearse else FULL
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = write_random_model(folder, arguments.layers)
        device = "cpu-as-cuda" if arguments.rehearse else plan.device
        with engine.load(folder, plan.precision, device, max_batch=64) as ours:
            print(f"{ours.placement}; loaded and warmed up in {ours.load_seconds:.1f} s", flush=True)
            our_times = [time_ours(ours, plan, batch, tokens) for batch, tokens in plan.workloads]
            share = agreement(ours, folder, plan)
    if not arguments.skip_pytorch:
        model = model.to(plan.device, torch.float16 if plan.precision == "fp16" else torch.float32)
        for (batch, tokens), our_seconds in zip(plan.workloads, our_times, strict=True):
            seconds = time_pytorch(model, plan, batch, tokens)
            ratio = f"medrule is {seconds / our_seconds:.1f} times as fast"
            print(f"PyTorch, {batch} x {tokens} tokens: {seconds * 1000:.0f} ms in all; {ratio}", flush=True)
    if share < NEEDED_AGREEMENT:
        raise SystemExit(f"the agreement is below {NEEDED_AGREEMENT:.0%}")


if __name__ == "__main__":
    main()
