#!/usr/bin/env bash
# Scores answers from real manuals, a folder of mixed formats, and the held-out papers.
# Needs Debian's postgresql-doc-15, python3.11-doc and debian-reference-en.
# Usage: benchmarks/documents.sh OUT
set -euo pipefail
out=$1 here=$(dirname "$0")
if [ ! -d "$out/manuals" ]; then
    mkdir -p "$out/manuals"
    cp -r /usr/share/doc/postgresql-doc-15/html "$out/manuals/postgresql"
    cp -r /usr/share/doc/python3.11/html "$out/manuals/python"
    cp /usr/share/debian-reference/debian-reference.en.pdf "$out/manuals"
fi
autohop index "$out/manuals" --index "$out/index" --embedder none
autohop status --index "$out/index"
methods=(--method autohop --method single)
autohop eval "$here/questions/manuals.jsonl" --corpus "$out/manuals" "${methods[@]}" --out "$out/manuals-run"
autohop eval "$here/questions/orchard.jsonl" --corpus "$here/../examples/orchard" "${methods[@]}" --out "$out/orchard-run"
papers=$here/../recipe/papers/held-out
autohop eval "$papers.jsonl" --corpus "$papers" "${methods[@]}" --out "$out/papers-run"
