#!/usr/bin/env bash
# Rebuilds the built-in model in WORK/model. Usage: recipe/build.sh DATA WORK
set -euo pipefail
"$(dirname "$0")/dialogues.sh" "$1" "$2"
autohop train "$2"/dialogues/*.jsonl --reading-tokens 420000 --review-tokens 280000 \
    --validation 0 --out "$2/model"
