# mypy: disable-error-code="import-not-found, import-untyped"
"""Measures each model size's latency, and how well it uses facts that its prompt gives.

The drugs are invented, so that no model can answer from memory.
"""

import argparse
import math
import random
from collections.abc import Iterator
from statistics import median

import engine
from tokenizers import Tokenizer

SYLLABLES = ["bo", "dre", "fi", "gli", "ke", "lu", "mo", "nex", "pra", "ri", "sto", "tu", "va", "zel"]
ENDINGS = ["mab", "nide", "pril", "xone", "vir", "zole"]
ENZYMES = ["CYP1A2", "CYP2B6", "CYP2C9", "CYP2D6", "CYP3A4"]
TABLES = 15
PAIRS = 4
END_TOKEN = 2
# Model-written, in the manner of a discharge note.
NOTE = (
    "The patient is a 74-year-old woman who was admitted with shortness of breath and swelling of both ankles. "
    "Her home medications were reviewed with her daughter and reconciled against the pharmacy record. "
    "She reports no known drug allergies. Renal function was stable throughout the admission, and her "
    "electrolytes were within normal limits on the day of discharge. She was counseled on the signs of bleeding "
    "and advised to avoid over-the-counter products without first speaking to a pharmacist. "
    "Plan: repeat the basic metabolic panel in one week, and follow up with cardiology as an outpatient."
)


def questions(seed: int) -> Iterator[tuple[str, str, str]]:
    """Yields the kind of question, a prompt, and the word that should follow it."""
    chance = random.Random(seed)
    starts = chance.sample(SYLLABLES, 2 * PAIRS)
    names = [start + chance.choice(SYLLABLES) + chance.choice(ENDINGS) for start in starts]
    triples = list(zip(names[:PAIRS], chance.sample(ENZYMES, PAIRS), names[PAIRS:], strict=True))
    facts = [f"- {inhibitor} inhibits {enzyme}.\n" for inhibitor, enzyme, _ in triples]
    facts += [f"- {substrate} is metabolized by {enzyme}.\n" for _, enzyme, substrate in triples]
    chance.shuffle(facts)
    table = "Facts:\n" + "".join(facts) + "\nAccording to these facts, "
    for inhibitor, enzyme, substrate in triples:
        yield "Repeats a fact", f"{table}{substrate} is metabolized by", enzyme
        yield "Finds the enzyme", f"{table}the enzyme that clears {substrate} is", enzyme
        yield "Finds the drug", f"{table}{enzyme} is blocked by the drug named", inhibitor


def accuracy(model: engine.Engine, tokenizer: Tokenizer) -> dict[str, str]:
    marks: dict[str, list[bool]] = {}
    for seed in range(TABLES):
        for kind, prompt, expected in questions(seed):
            limit = len(tokenizer.encode(f" {expected}").ids) + 2
            [answer] = model.run({"prompt": tokenizer.encode(prompt).ids, "max_tokens": limit})
            marks.setdefault(kind, []).append(expected.lower() in answer.text.lower())
    return {kind: f"{sum(right)} of {len(right)}" for kind, right in marks.items()}


def perplexity(model: engine.Engine, tokenizer: Tokenizer) -> float:
    first, *rest = tokenizer.encode(NOTE).ids
    [answer] = model.run({"prompt": [first], "forced": rest, "max_tokens": len(rest)})
    return math.exp(-answer.log_probability / len(rest))


def latency(model: engine.Engine) -> dict[str, str]:
    cold, warm = [], []
    for seed in range(5):
        prompt = random.Random(seed).choices(range(100, 20_000), k=260)
        cold += model.run({"prompt": prompt[:256], "max_tokens": 1})
        warm += model.run({"prompt": prompt, "max_tokens": 16, "banned": [END_TOKEN]})
    return {
        "Loading": f"{model.load_seconds:.1f} s",
        "Reading 256 new tokens": f"{median(answer.seconds for answer in cold):.2f} s",
        "16 tokens after 4 more are typed": f"{median(answer.seconds for answer in warm):.2f} s",
        "A token": f"{median(answer.step for answer in warm) * 1000:.0f} ms",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["135m", "360m"])
    parser.add_argument("--only", choices=["latency", "quality"])
    arguments = parser.parse_args()
    for name in arguments.models:
        folder = engine.pull(name)
        with engine.load(folder, "int8") as model:
            if arguments.only != "quality":
                print(folder.name, latency(model), flush=True)
            if arguments.only != "latency":
                tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
                print(folder.name, accuracy(model, tokenizer), f"perplexity {perplexity(model, tokenizer):.1f}")


if __name__ == "__main__":
    main()
