#!/usr/bin/env bash
# Rebuilds the built-in model. Usage: recipe/build.sh DATA WORK
# DATA holds the public sets (see docs/training.md). The model is written to WORK/model.
set -euo pipefail
data=$1 work=$2 recipe=$(dirname "$0")
mkdir -p "$work/dialogues"
python "$recipe/invent.py" "$work"

# Keyword search spares embedding 27,000 passages.
make() { autohop synthesize "${@:2}" --search keyword --top-k 2 --out "$work/dialogues/$1.jsonl"; }

make hotpotqa "$data/hotpotqa/train.jsonl" --corpus "$data/hotpotqa/train-corpus.jsonl" \
    --plans "$recipe/plans/hotpotqa.jsonl" --withhold 0.15
python "$recipe/rebalance.py" "$data/2wiki/train.jsonl" > "$work/2wiki.jsonl"
make 2wiki "$work/2wiki.jsonl" --corpus "$data/2wiki/train-corpus.jsonl"
make musique "$data/musique/train.jsonl" --corpus "$data/musique/train-corpus.jsonl" \
    --limit 200 --withhold 0
make nq "$data/nq/train.jsonl" --corpus "$data/nq/corpus.jsonl" --limit 200 --withhold 0.15
make squad "$data/squad/train.jsonl" --corpus "$data/squad/train-corpus.jsonl" --limit 100
make everyday "$recipe/plans/everyday.jsonl" --withhold 0.1
make people "$work/people.jsonl" --withhold 0
for corpus in "$work"/office?-corpus.jsonl; do
    name=$(basename "$corpus" -corpus.jsonl)
    make "$name" "$work/$name.jsonl" --corpus "$corpus" --withhold 0.35
done

autohop train "$work"/dialogues/*.jsonl --reading-tokens 480000 --validation 0 --out "$work/model"
