"""`autohop synthesize` and `autohop train`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autohop import defaults
from autohop.cli import options
from autohop.errors import AutohopError, needs_extra


def synthesize(
    questions: Annotated[Path, Argument(help="JSONL of questions whose steps are known.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the dialogues.")],
    corpus: Annotated[
        Path | None, Option(help="A corpus file or folder. Without one, only plans are taught.")
    ] = None,
    plans: Annotated[Path | None, Option(help="JSONL of steps, by question id.")] = None,
    withhold: Annotated[
        float, Option(min=0, max=1, help="The share of dialogues with a hop's passage withheld.")
    ] = 0.25,
    search: options.Search = options.Mode.hybrid,
    embedder: options.Embedder = None,
    top_k: options.TopK = defaults.TOP_K,
    limit: options.Limit = None,
    seed: options.Seed = 0,
) -> None:
    """Write training dialogues from questions whose steps are known."""
    from autohop import progress
    from autohop.evaluation.questions import read_questions
    from autohop.search.index import corpus_index
    from autohop.training import synthesis
    from autohop.training.plans import with_plans

    if out.resolve() in {path.resolve() for path in (questions, corpus, plans) if path}:
        raise AutohopError(f"--out would overwrite {out}, which is an input")
    asked = read_questions(questions)
    asked = (with_plans(asked, plans) if plans else asked)[:limit]
    retriever = corpus_index(corpus, search.value, embedder) if corpus else None
    lines = []
    dropped: Counter[str] = Counter()
    with progress.bar("Synthesizing", len(asked), "questions") as bar:
        for question in asked:
            try:
                dialogue = synthesis.synthesize(question, retriever, top_k, withhold, seed)
                lines.append(json.dumps(dialogue.to_dict(), ensure_ascii=False) + "\n")
            except synthesis.Dropped as reason:
                dropped[str(reason)] += 1
            bar.update()
    reasons = "".join(f"; dropped {count}: {reason}" for reason, count in dropped.most_common())
    if not lines:
        raise AutohopError(f"no question gave a dialogue{reasons}")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text("".join(lines), "utf-8")
    print(f"Wrote {len(lines)} dialogues to {out}{reasons}")


def train(
    dialogues: Annotated[list[Path], Argument(help="Files that synthesize wrote.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the model.")],
    base: Annotated[str, Option(help="A Flan-T5 hub name or folder.")] = defaults.BASE_MODEL,
    epochs: Annotated[int, Option(min=1, help="Passes over the dialogues.")] = 1,
    learning_rate: Annotated[float, Option(min=0, help="The peak learning rate.")] = 8e-4,
    rank: Annotated[int, Option(min=1, help="The adapter's rank.")] = 16,
    reading_tokens: Annotated[
        int | None, Option(min=0, help="The most tokens to spend on calls that hold passages.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Fit a LoRA adapter to dialogues. The same command resumes a stopped run."""
    from autohop.training.dialogues import read_dialogues

    loaded = [dialogue for path in dialogues for dialogue in read_dialogues(path)]
    with needs_extra("train"):
        from autohop.training import train as training
    settings = training.Settings(base, epochs, learning_rate, rank, reading_tokens, seed)
    facts = training.train(loaded, out, settings).training
    print(f"Trained on {facts['examples']} examples to a loss of {facts['final_loss']}.")
    print(f"Use it with: autohop ask QUESTION --model {out}")
