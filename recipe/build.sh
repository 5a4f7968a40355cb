#!/usr/bin/env bash
# Trains a model for one more round, into OUT, and calibrates it. The same command resumes.
# Usage: recipe/build.sh DATA WORK OUT SEED FLAG..., such as --from built-in --epochs 1
# MIX has the shares that mix.py takes. With MIX="0.16 1", the round mostly teaches planning.
set -euo pipefail
data=$1 work=$2 out=$3 seed=$4 recipe=$(dirname "$0")
"$recipe/dialogues.sh" "$data" "$work" train
python "$recipe/mix.py" "$work/train" "$seed" ${MIX:-} > "$work/round.jsonl"
# On a CPU, two processes of one thread each are quicker than one of two.
[ -f "$out/autohop.json" ] || OMP_NUM_THREADS=1 torchrun --nproc-per-node 2 \
    -m autohop train "$work/round.jsonl" --out "$out" --precision int8 --compile \
    --batch-tokens 1000 --accumulation 1 --max-tokens 490 --validation 0 --general 0 \
    --learning-rate 6e-4 --seed "$seed" "${@:5}"
autohop calibrate "$out" "$data"/{paperwork,everyday,real-files,alike,spreadsheets}/dev \
    "$data/tatqa/dev.json" "$data"/{hotpotqa,2wiki,musique}/dev.jsonl \
    --one-index "$data/spreadsheets/dev" --limit={180,130,90,30,45,45,45,30,30}
