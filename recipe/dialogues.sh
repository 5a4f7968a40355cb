#!/usr/bin/env bash
# Writes the dialogues of a split to WORK/SPLIT. Usage: recipe/dialogues.sh DATA WORK train|dev
# DATA holds the public sets and our collections (see docs/training.md).
set -euo pipefail
data=$1 work=$2 split=$3 recipe=$(dirname "$0") out=$2/$3
mkdir -p "$out"

# Keyword search spares the embedding, and its weaker hits make good near misses.
write() { [ -f "$out/$1.jsonl" ] || autohop synthesize "${@:2}" --search keyword --out "$out/$1.jsonl"; }
wikipedia() {
    python "$recipe/untitle.py" "$data/$2" > "$work/$1-corpus.jsonl"
    write "$1" "${@:3}" --corpus "$work/$1-corpus.jsonl" --top-k 5 --withhold 0
}

# All the spreadsheets share one index, so that a search also finds the wrong tables.
for docs in "$data/spreadsheets/$split"/*/docs; do
    folder=$work/spreadsheets-$split/$(basename "$(dirname "$docs")")
    mkdir -p "$folder" && cp -f "$docs"/* "$folder"
done
write spreadsheets "$data/spreadsheets/$split" --corpus "$work/spreadsheets-$split" --top-k 5
write tatqa "$data/tatqa/$split.json" --top-k 8
for set in everyday alike real-files; do write "$set" "$data/$set/$split" --top-k 8; done
python "$recipe/conversation.py" "$data/follow-ups/$split.jsonl" "$out/everyday.jsonl" \
    > "$out/conversation.jsonl"
[ "$split" = train ] || exit 0

python "$recipe/figures.py" "$data/tatqa/train.json" 3 > "$work/figures.json"
write figures "$work/figures.json" --top-k 8
python "$recipe/look_alikes.py" "$out/everyday.jsonl" 2000 > "$out/look-alikes.jsonl"
[ -f "$out/claims.jsonl" ] || python "$recipe/made_claims.py" "$data" "$out/claims.jsonl"

python "$recipe/rebalance.py" "$data/2wiki/train.jsonl" > "$work/2wiki.jsonl"
wikipedia 2wiki 2wiki/train-corpus.jsonl "$work/2wiki.jsonl"
wikipedia hotpotqa hotpotqa/train-corpus.jsonl "$data/hotpotqa/train.jsonl" \
    --plans "$recipe/plans/hotpotqa.jsonl"
for set in musique squad; do wikipedia "$set" "$set/train-corpus.jsonl" "$data/$set/train.jsonl"; done
for set in hotpotqa musique; do
    wikipedia "more-$set" "$set/train-corpus.jsonl" "$recipe/plans/more-$set.jsonl"
done
wikipedia nq nq/corpus.jsonl "$data/nq/train.jsonl"
