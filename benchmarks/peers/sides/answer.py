"""Usage: answer.py autohop|transformers QUESTIONS CORPUS LIMIT. Loading isn't timed."""

import json
import math
import sys
from collections.abc import Generator
from importlib.metadata import version
from pathlib import Path
from statistics import mean

from autohop import ask, load_model
from autohop.datasets.scores import f1
from autohop.models.load import BUILT_IN
from autohop.models.manifest import read_manifest
from autohop.models.model import Model, Reply, Request, flatten
from autohop.search.index.index import corpus_index


def on_transformers() -> Model:
    from autohop.models.transformers.seq2seq import Seq2SeqModel

    class Generating(Seq2SeqModel):
        """Flan-T5 in fp32, as transformers' own `generate` runs it, with its key-value cache."""

        def stream(self, request: Request) -> Generator[str, None, Reply]:
            source = self._ids(prompt := flatten(request.messages))
            output = self._model.generate(
                self._tensor(source),
                decoder_input_ids=self._tensor([0, *self._ids(request.prefix)[:-1]]),
                suppress_tokens=[2, *self._ids(request.avoid)[:-1][:1]],  # 2 is <unk>.
                max_new_tokens=request.max_tokens,
                output_scores=True,
                return_dict_in_generate=True,
            )
            score = sum(step[0].log_softmax(0).max().item() for step in output.scores)
            written = output.sequences[0].tolist()[1:]
            text = self._speller.restore(self._tokenizer.decode(written).strip(), prompt)
            yield text
            return Reply(text, len(source), len(written), math.exp(score))

    return Generating(read_manifest(BUILT_IN).base, BUILT_IN, "plan-read")


engine, questions, corpus, limit = sys.argv[1:]
model = load_model() if engine == "autohop" else on_transformers()
search = corpus_index(Path(corpus), "keyword", None, None)
asked = [json.loads(line) for line in Path(questions).read_bytes().splitlines()[: int(limit)]]
ask("Who directed the film?", search, model=model)
answers = [ask(each["question"], search, model=model, recall=True) for each in asked]
scores = [f1(a.answer or "", q["golden_answers"]) for a, q in zip(answers, asked, strict=True)]
seconds = mean(answer.usage.seconds for answer in answers)
searches = mean(answer.usage.searches for answer in answers)
figures = {"f1": 100 * mean(scores), "seconds": seconds, "seconds a search": seconds / searches}
print(json.dumps({"version": version(engine)} | {k: round(v, 2) for k, v in figures.items()}))
