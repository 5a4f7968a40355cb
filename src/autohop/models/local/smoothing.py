"""Evens out Flan-T5's channels, so that 8-bit arithmetic loses less (Xiao et al., SmoothQuant).

The engine rounds each token's values to 255 steps, and a few channels are so large that they leave
the rest only a step or two. Dividing a channel where it is made, and multiplying the weights that
read it, changes no result. One pass over a sample shows how large each channel runs.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autohop.models.local.convert import Weights

Rows = NDArray[Any]
_PROMPT = (
    "Answer the question and cite the sentences, or say none. Question: i'm off sick again, how "
    "long before they want a doctor's note and who gets it? Source: Staff handbook > Leave (1) "
    "Tell your manager by 9:30 on the first day. (2) After 7 days you must send a certificate to "
    "Priya Raman in People & Culture. (3) - Unpaid leave may be granted, but not during probation. "
    "Source: Board minutes, 12 March 2021 (4) The motion to pay Corvid Ltd. $4,250.00 was carried "
    "(5 for, 1 against). (5) Part: M3 bolt; Qty: 16; Torque: 1.2 Nm Source: Setup (6) If `make "
    "install` fails with EACCES, open https://example.org/help and choose Settings > Reset. (7) "
    "Anna Lindqvist (born 1948) is a Swedish film director, best known for The Winter Ferry."
)
_REPLY = (
    "Answer: 7 days; Priya Raman (2) (3) Search: Who directed The Winter Ferry? Answer: quote (6) "
    "none Read Done Answer: yes (4) Answer: $4,250.00 (4)"
)
_LEAST = 0.05
"""A channel that the sample leaves quiet may not always be."""


def smooth(weights: Weights) -> None:
    source, reply = (weights.tokenizer.encode(text).ids for text in (_PROMPT, _REPLY))
    memory = _normed(weights, "encoder.final_layer_norm", _stack(weights, "encoder", source, None))
    last = _stack(weights, "decoder", [0, *reply], memory)
    _after_norm(weights, "decoder.final_layer_norm", last, "lm_head")


def _stack(weights: Weights, side: str, ids: list[int], memory: Rows | None) -> Rows:
    rows: Rows = weights["shared.weight"][ids]
    bias = _position_bias(weights, side, len(ids))
    for number in range(weights.config["num_layers" if memory is None else "num_decoder_layers"]):
        block = f"{side}.block.{number}.layer"
        own = (f"{block}.0.SelfAttention.{part}" for part in "qkv")
        seen = _attended(weights, _after_norm(weights, f"{block}.0.layer_norm", rows, *own), bias)
        rows = rows + seen @ weights[f"{block}.0.SelfAttention.o.weight"].T
        if memory is not None:
            cross = f"{block}.1.EncDecAttention"
            [queries] = _after_norm(weights, f"{block}.1.layer_norm", rows, f"{cross}.q")
            keys, values = (memory @ weights[f"{cross}.{part}.weight"].T for part in "kv")
            seen = _attended(weights, [queries, keys, values])
            rows = rows + seen @ weights[f"{cross}.o.weight"].T
        rows = rows + _fed_forward(weights, f"{block}.{1 if memory is None else 2}", rows)
    return rows


def _fed_forward(weights: Weights, layer: str, rows: Rows) -> Rows:
    gate, value, out = (f"{layer}.DenseReluDense.{part}" for part in ("wi_0", "wi_1", "wo"))
    gates, values = _after_norm(weights, f"{layer}.layer_norm", rows, gate, value)
    hidden = values * gates * (1 + np.tanh(0.7978846 * gates * (1 + 0.044715 * gates * gates))) / 2
    factors, [result] = _evened(weights, hidden, out)
    weights.multiply(f"{value}.weight", 1 / factors[:, None])
    return result


def _after_norm(weights: Weights, norm: str, rows: Rows, *readers: str) -> list[Rows]:
    factors, results = _evened(weights, _normed(weights, norm, rows), *readers)
    weights.multiply(f"{norm}.weight", 1 / factors)
    return results


def _evened(weights: Weights, rows: Rows, *readers: str) -> tuple[Rows, list[Rows]]:
    """Multiplies the readers' columns. Returns by how much, and what they make of `rows`."""
    matrices = [weights[f"{reader}.weight"] for reader in readers]
    sizes = np.maximum(_size(rows / _size(rows, 1), 0), _LEAST)
    factors = np.sqrt(sizes / _size(np.concatenate(matrices), 0))[0]
    factors /= np.median(factors)
    for reader in readers:
        weights.multiply(f"{reader}.weight", factors)
    return factors, [rows @ matrix.T for matrix in matrices]


def _normed(weights: Weights, norm: str, rows: Rows) -> Rows:
    return np.asarray(rows / _size(rows, 1) * weights[f"{norm}.weight"])


def _size(rows: Rows, axis: int) -> Rows:
    return np.asarray(np.sqrt(np.square(rows).mean(axis, keepdims=True) + 1e-9))


def _attended(weights: Weights, projections: list[Rows], bias: Rows | int = 0) -> Rows:
    queries, keys, values = (
        each.reshape(len(each), weights.config["num_heads"], -1).swapaxes(0, 1)
        for each in projections
    )
    scores = queries @ keys.swapaxes(1, 2) + bias
    odds = np.exp(scores - scores.max(2, keepdims=True))
    return np.hstack(list(odds / odds.sum(2, keepdims=True) @ values))


def _position_bias(weights: Weights, side: str, count: int) -> Rows:
    table = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    ahead = np.arange(count) - np.arange(count)[:, None]
    buckets = len(table) // 2 if side == "encoder" else len(table)
    exact, reach = buckets // 2, weights.config.get("relative_attention_max_distance", 128)
    far = exact * (1 + np.log(np.maximum(abs(ahead), exact) / exact) / np.log(reach / exact))
    bucket = np.minimum(abs(ahead), np.minimum(far.astype(int), buckets - 1))
    if side == "encoder":
        return np.asarray(table[bucket + buckets * (ahead > 0)].transpose(2, 0, 1))
    return np.where(ahead > 0, -np.inf, table[bucket].transpose(2, 0, 1))
