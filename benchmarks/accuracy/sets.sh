#!/usr/bin/env bash
# Scores each test set, for docs/accuracy.md. The same command resumes.
# Usage: benchmarks/accuracy/sets.sh DATA OUT [FLAG...], such as --model built-in:small
set -euo pipefail
data=$1 out=$2 flags=("${@:3}")

score() { autohop eval "$data/$1" --out "$out/${1%%/*}" --seed 0 "${@:2}" "${flags[@]}"; }
score paperwork/test
score real-files/test
score alike/test
score spreadsheets/test --one-index
score everyday/test --limit 200
[ ! -d "$data/tatqa" ] || score tatqa/test.json --limit 120
score follow-ups/test.jsonl --limit 50
