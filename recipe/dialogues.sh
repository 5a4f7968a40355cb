#!/usr/bin/env bash
# Writes the built-in model's dialogues to WORK/dialogues. Usage: recipe/dialogues.sh DATA WORK
# DATA holds the public sets (see docs/training.md).
set -euo pipefail
data=$1 work=$2 recipe=$(dirname "$0")
mkdir -p "$work/dialogues"
python "$recipe/invent.py" "$work"
for set in hotpotqa 2wiki musique squad; do
    python "$recipe/untitle.py" "$data/$set/train-corpus.jsonl" > "$work/$set-corpus.jsonl"
done
python "$recipe/untitle.py" "$data/nq/corpus.jsonl" > "$work/nq-corpus.jsonl"

# Keyword search spares embedding 27,000 passages.
make() { autohop synthesize "${@:2}" --search keyword --top-k 2 --out "$work/dialogues/$1.jsonl"; }

make hotpotqa "$data/hotpotqa/train.jsonl" --corpus "$work/hotpotqa-corpus.jsonl" \
    --plans "$recipe/plans/hotpotqa.jsonl" --withhold 0.15
python "$recipe/rebalance.py" "$data/2wiki/train.jsonl" > "$work/2wiki.jsonl"
make 2wiki "$work/2wiki.jsonl" --corpus "$work/2wiki-corpus.jsonl"
make musique "$data/musique/train.jsonl" --corpus "$work/musique-corpus.jsonl" \
    --limit 200 --withhold 0
make nq "$data/nq/train.jsonl" --corpus "$work/nq-corpus.jsonl" --limit 400 --withhold 0.1
make squad "$data/squad/train.jsonl" --corpus "$work/squad-corpus.jsonl" --limit 100
make papers "$recipe/papers/train.jsonl" --corpus "$recipe/papers/train" --withhold 0.3
make everyday "$recipe/plans/everyday.jsonl" --withhold 0.1
make people "$work/people.jsonl" --withhold 0
for corpus in "$work"/office?-corpus.jsonl; do
    name=$(basename "$corpus" -corpus.jsonl)
    make "$name" "$work/$name.jsonl" --corpus "$corpus" --withhold 0.35
done
