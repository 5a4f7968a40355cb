#!/usr/bin/env bash
# The runs behind docs/accuracy.md. The same command resumes. Usage: benchmarks/accuracy.sh DATA OUT
set -euo pipefail
data=$(realpath "$1") out=$2

autohop eval "$data/everyday/test" --out "$out/everyday"

for set in hotpotqa 2wiki musique; do
    autohop eval "$data/$set/test.jsonl" --corpus "$data/$set/corpus.jsonl" --no-recall \
        --limit "${QUESTIONS:-80}" --out "$out/$set"
done

# The questions with several hops, held to one search.
for collection in "$data"/everyday/test/*; do
    own=$out/hops/$(basename "$collection")
    mkdir -p "$own"
    ln -sfn "$collection/docs" "$own/docs"
    grep '"type": "hops"' "$collection/questions.jsonl" > "$own/questions.jsonl"
done
autohop eval "$out/hops" --max-searches 1 --no-recall --out "$out/one-search"
