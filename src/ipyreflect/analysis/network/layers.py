"""The network itself. The same lines run on numpy arrays to predict, and on torch's to train."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .encoding import BINS, CHANNELS, FRAMES, Singles

#: Each convolution's kernel in t and q, which is also its stride, and its channels in widths / 8.
_CONVOLUTIONS = ((2, 4, 1), (2, 2, 2), (2, 2, 3))
_BLOCKS = 4
#: The network answers with a median, and the distances from it that hold these shares of the truth.
LEVELS = (0.6827, 0.95)


def shapes(width: int, context: int, outputs: int) -> dict[str, tuple[int, ...]]:
    found: dict[str, tuple[int, ...]] = {}
    frames, bins, channels = FRAMES, BINS, CHANNELS
    for index, (down, across, eighths) in enumerate(_CONVOLUTIONS):
        found[f"convolution{index}"] = (down * across * channels, width * eighths // 8)
        frames, bins, channels = frames // down, bins // across, width * eighths // 8
        # A fringe means something else at another place, so each place has its own bias.
        found[f"place{index}"] = (frames, bins, channels)
    found |= {
        "gather": (frames * bins * channels, width),
        "told": (context, width),
        "bias": (width,),
    }
    for index in range(_BLOCKS):
        found |= {f"up{index}": (width, 2 * width), f"down{index}": (width, width)}
        found[f"bias{index}"] = (2 * width,)
    answers = outputs * (1 + len(LEVELS)) + 1
    return found | {"answer": (width, answers), "answer_bias": (answers,)}


def is_hidden_matrix(name: str) -> bool:
    return name.startswith(("convolution", "gather", "up", "down"))


def first_weights(
    sizes: Mapping[str, tuple[int, ...]], random: np.random.Generator
) -> dict[str, Singles]:
    def gain(name: str) -> float:
        return is_hidden_matrix(name) * {"co": 1.4, "do": 0.1}.get(name[:2], 1)

    return {
        name: (gain(name) / np.sqrt(shape[0]) * random.normal(size=shape)).astype(np.float32)
        for name, shape in sizes.items()
    }


def forward(
    weights: Mapping[str, Any],
    pictures: Any,
    context: Any,
    relu: Callable[[Any], Any] = lambda x: np.maximum(x, 0),
    coarse: Callable[[Any], Any] = lambda x: x,
) -> tuple[Any, Any]:
    """The answers as maps × (median, ln of each distance) × outputs, and the log-odds that each
    map is foreign to the training. `coarse` may lower the precision of the large products."""

    def levelled(x: Any) -> Any:
        return x * ((x * x).mean(-1)[:, None] + 1e-6) ** -0.5

    x, maps = coarse(pictures), len(pictures)
    for index, (down, across, _) in enumerate(_CONVOLUTIONS):
        frames, bins = x.shape[1] // down, x.shape[2] // across
        x = x.reshape(maps, frames, down, bins, -1).swapaxes(2, 3).reshape(maps * frames * bins, -1)
        x = (x @ coarse(weights[f"convolution{index}"])).reshape(maps, frames, bins, -1)
        x = relu(x + coarse(weights[f"place{index}"]))
    told = context @ weights["told"] + weights["bias"]
    state = levelled(x.reshape(maps, -1) @ coarse(weights["gather"]) + told)
    for index in range(_BLOCKS):
        both = coarse(levelled(state)) @ coarse(weights[f"up{index}"])
        both = (both + coarse(weights[f"bias{index}"])).reshape(maps, 2, -1)
        state = state + (relu(both[:, 0]) * both[:, 1]) @ coarse(weights[f"down{index}"])
    answers = levelled(state) @ weights["answer"] + weights["answer_bias"]
    return answers[:, 1:].reshape(maps, 1 + len(LEVELS), -1), answers[:, 0]
