#!/usr/bin/env bash
# Trains one more round from a model, and calibrates the result. Give each round its own --seed.
# Usage: recipe/round.sh DATA WORK FROM OUT [FLAG...], once dialogues.sh has filled WORK.
set -euo pipefail
# Two processes of one thread each are quicker than one of two.
[ -f "$4/autohop.json" ] || OMP_NUM_THREADS=1 torchrun --nproc-per-node 2 -m autohop train \
    "$2"/2/*.jsonl --from "$3" --out "$4" --precision int8 --reading-tokens 1300000 \
    --batch-tokens 900 --accumulation 1 --max-tokens 560 --validation 0 --general 0 "${@:5}"
autohop calibrate "$4" "$1/everyday/dev"
