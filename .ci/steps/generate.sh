#!/bin/sh
# Takes the release binary to a completion with the real model, and lints the models' benchmarks.
set -eu

python3 -c 'import ensurepip, pip' 2>/dev/null || { apt-get update -q && apt-get install -qy python3-pip python3-venv; }

medrule=target/release/medrule
note='Case 1
Plan: start clarithromycin.

Case 2
Takes simvastatin.
Plan: start'
"$medrule" model pull 135m --device cpu
completion=$(printf '%s' "$note" | "$medrule" complete --model 135m --device cpu)
test -n "$completion"
printf '%s%s\n' "$note" "$completion" | "$medrule" check -

python3 -m venv .tools/generate
.tools/generate/bin/pip install -q mypy numpy ruff
.tools/generate/bin/ruff check benches/model
.tools/generate/bin/ruff format --check benches/model
.tools/generate/bin/mypy --strict benches/model
