#!/usr/bin/env bash
# Rebuilds the built-in model in WORK/model. Usage: recipe/build.sh DATA WORK
# The first round teaches planning, mostly on Wikipedia, and the later ones everyday questions.
set -euo pipefail
"$(dirname "$0")/dialogues.sh" "$1" "$2"
[ -f "$2/first/autohop.json" ] || autohop train "$2"/1/*.jsonl --dialect-version 1 \
    --reading-tokens 420000 --review-tokens 280000 --validation 0 --out "$2/first"
round() { "$(dirname "$0")/round.sh" "$@"; }
round "$1" "$2" "$2/first" "$2/second" --max-steps 800
round "$1" "$2" "$2/second" "$2/model" --max-steps 700 --seed 1 --learning-rate 6e-4 \
    --reading-tokens 1700000
