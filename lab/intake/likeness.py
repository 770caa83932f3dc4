"""Tools whose names and descriptions are nearly the same."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lab.intake.grouping import words_of
from lab.intake.tools import Tool

ALIKE = 0.6  # the cosine from which two tools are near-duplicates
COMMONEST_WORD = 60  # tools; a word in more of them is boilerplate


def near_duplicates(tools: Sequence[Tool]) -> list[tuple[str, str, float]]:
    """Pairs of tools, by the cosine of their words, with rarer words weighing more."""
    texts = [list(dict.fromkeys(words_of(f"{tool.name} {tool.description[:500]}"))) for tool in tools]
    found = defaultdict(list)
    for index, text in enumerate(texts):
        for word in text:
            found[word].append(index)
    holders = {word: np.array(some) for word, some in found.items() if len(some) <= COMMONEST_WORD}
    weights = {word: math.log(1 + len(tools) / len(some)) ** 2 for word, some in holders.items()}
    texts = [[word for word in text if word in holders] for text in texts]
    lengths = np.sqrt([sum(weights[word] for word in text) or 1 for text in texts])
    pairs = []
    for index, text in enumerate(texts):
        if text:
            others = [holders[word] for word in text]
            each = np.repeat([weights[word] for word in text], list(map(len, others)))
            shared = np.bincount(np.concatenate(others), each)[:index]
            cosines = shared / lengths[:index] / lengths[index]
            for other in np.flatnonzero(cosines >= ALIKE - 1e-9).tolist():
                pairs.append((tools[other].name, tools[index].name, round(float(cosines[other]), 2)))
    return sorted(pairs, key=lambda pair: (-pair[2], pair))
