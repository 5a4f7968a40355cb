"""Score an adapter on a fixed sample of calls, to choose between rounds without asking questions.

Usage: python recipe/score.py MODEL DIALOGUES...
A call counts as right if the model gives the labelled reply more than an even chance.
"""

import math
import random
import sys
from pathlib import Path
from statistics import mean

import torch

from autohop.research.datasets.dialogues import read_dialogues
from autohop.research.training.base import Base, continued
from autohop.research.training.batches import batches
from autohop.research.training.distributed import ProcessGroup
from autohop.research.training.encoding import encode_calls
from autohop.research.training.settings import Settings

FEWEST, SAMPLE, LONGEST, BATCH_TOKENS = 30, 300, 768, 8000

settings, _ = continued(Settings(start=sys.argv[1]))
group, base = ProcessGroup(settings), Base(settings)
model, tokenizer = group.spread(base.trainable(group.bf16)).eval(), base.tokenizer.backend_tokenizer
tokenizer.no_truncation()
torch.set_grad_enabled(False)
every: list[float] = []
for path in map(Path, sys.argv[2:]):
    calls = encode_calls(list(read_dialogues(path)), tokenizer, LONGEST, None, seed=0)
    for call, pairs in calls.items():
        if len(pairs) >= FEWEST:
            drawn = random.Random(0).sample(pairs, min(SAMPLE, len(pairs)))
            plan = batches([drawn], base.size, BATCH_TOKENS, seed=0)
            every += (chances := [p for batch in plan for p in group.chances(model, batch)])
            print(f"{path.stem} {call}: {mean(p > 0.5 for p in chances):.0%} of {len(chances)}")
loss = -mean(math.log(p or 1e-30) for p in every)
print(f"All: {mean(p > 0.5 for p in every):.1%} of {len(every)}, and a loss of {loss:.3f} a call")
