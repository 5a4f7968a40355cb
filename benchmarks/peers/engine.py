"""The built-in engine beside the same weights in transformers, in 32 bits, asked in turn.

Usage: python benchmarks/peers/engine.py DATA N
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from statistics import mean

from autohop import Answer, ask, load_model
from autohop.models.load import folder_of
from autohop.models.manifest import read_manifest
from autohop.research.datasets.collection import Collection
from autohop.research.datasets.questions import read_questions
from autohop.research.evaluation.run import sample

known = read_questions(Path(sys.argv[1], "everyday", "test"))
collection, asked = Collection(known), sample(known, int(sys.argv[2]), 0)
with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(str(folder_of("built-in")), folder, dirs_exist_ok=True)
    replace(read_manifest(Path(folder)), architecture="encoder-decoder").save(Path(folder))
    models = {"engine": load_model(), f"transformers {version('transformers')}": load_model(folder)}
    answers: dict[str, list[Answer]] = {name: [] for name in models}
    for question in [asked[0], *asked]:  # The first only loads the models.
        for name, model in models.items():
            search = collection.retriever_for(question)
            answers[name].append(ask(question.text, search, model=model))
for name, own in answers.items():
    print(f"{name}: {mean(each.usage.seconds for each in own[1:]):.2f} s a question")
pairs = list(zip(*answers.values(), strict=True))[1:]
print(f"{sum(a.answer == b.answer for a, b in pairs)} of {len(pairs)} answers are the same")
