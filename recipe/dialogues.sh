#!/usr/bin/env bash
# Writes the built-in model's dialogues to WORK/1 and WORK/2, for the first round and the rest.
# Usage: recipe/dialogues.sh DATA WORK
# DATA holds the public sets and the everyday collections (see docs/training.md).
set -euo pipefail
data=$1 work=$2 recipe=$(dirname "$0")
mkdir -p "$work"
python "$recipe/invent.py" "$work"
for set in hotpotqa 2wiki musique squad; do
    python "$recipe/untitle.py" "$data/$set/train-corpus.jsonl" > "$work/$set-corpus.jsonl"
done
python "$recipe/untitle.py" "$data/nq/corpus.jsonl" > "$work/nq-corpus.jsonl"
python "$recipe/rebalance.py" "$data/2wiki/train.jsonl" > "$work/2wiki.jsonl"
shuf --random-source="$data/2wiki/train.jsonl" "$work/2wiki.jsonl" > "$work/2wiki-shuffled.jsonl"

# Keyword search spares embedding 27,000 passages.
first() { autohop synthesize "${@:2}" --search keyword --top-k 2 --out "$work/1/$1.jsonl"; }
second() {
    autohop synthesize "${@:2}" --corpus "$work/$1-corpus.jsonl" --search keyword --top-k 4 \
        --withhold 0 --out "$work/2/$1.jsonl"
}

first hotpotqa "$data/hotpotqa/train.jsonl" --corpus "$work/hotpotqa-corpus.jsonl" \
    --plans "$recipe/plans/hotpotqa.jsonl" --withhold 0.15
first 2wiki "$work/2wiki.jsonl" --corpus "$work/2wiki-corpus.jsonl"
first musique "$data/musique/train.jsonl" --corpus "$work/musique-corpus.jsonl" \
    --limit 200 --withhold 0
first nq "$data/nq/train.jsonl" --corpus "$work/nq-corpus.jsonl" --limit 400 --withhold 0.1
first squad "$data/squad/train.jsonl" --corpus "$work/squad-corpus.jsonl" --limit 100
first papers "$recipe/papers/train.jsonl" --corpus "$recipe/papers/train" --withhold 0.3
first everyday "$recipe/plans/everyday.jsonl" --withhold 0.1
first people "$work/people.jsonl" --withhold 0
for corpus in "$work"/office?-corpus.jsonl; do
    name=$(basename "$corpus" -corpus.jsonl)
    first "$name" "$work/$name.jsonl" --corpus "$corpus" --withhold 0.35
done

autohop synthesize "$data/everyday/train" --top-k 6 --out "$work/2/everyday.jsonl"
second hotpotqa "$data/hotpotqa/train.jsonl" --plans "$recipe/plans/hotpotqa.jsonl" --limit 200
second 2wiki "$work/2wiki-shuffled.jsonl" --limit 110
second musique "$data/musique/train.jsonl" --limit 50
second nq "$data/nq/train.jsonl" --limit 60
