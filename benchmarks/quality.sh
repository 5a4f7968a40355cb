#!/usr/bin/env bash
# Scores the built-in model and the one-search baseline. Usage: benchmarks/quality.sh DATA OUT
set -euo pipefail
data=$1 out=$2
for set in hotpotqa 2wiki nq; do
    echo "$set"
    methods=(--method autohop)
    [ "$set" = nq ] || methods+=(--method single)
    autohop eval "$data/$set/test.jsonl" --corpus "$data/$set/corpus.jsonl" --limit 300 \
        "${methods[@]}" --out "$out/$set"
    python "$(dirname "$0")/quotations.py" "$out/$set/autohop.jsonl" "$data/$set/corpus.jsonl"
done
