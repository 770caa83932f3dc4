"""Tries names out, and prints what becomes of each. It runs on this machine's Python and on the site's."""

import codecs
import importlib
import json
import sys
import warnings

import numpy as np


def resolve(name):
    found = importlib.import_module(path := name.partition(".")[0])
    for part in name.split(".")[1:]:
        path += f".{part}"
        found = getattr(found, part) if hasattr(found, part) else importlib.import_module(path)
    return found


def arguments():
    """Some of these suit nearly any function of NumPy's. They are new each time, as it may write to them."""
    row, square = np.array([2.0, 1.0]), np.array([[2.0, 1.0], [1.0, 3.0]])
    seconds = (), (row,), (square,), (1,), (0.5,), (row, row), (row, 1), (0, 1)
    return [(), *((first, *rest) for first in (row, square, 2, [row, row], row > 1) for rest in seconds)]


def attempt(function, *given):
    try:
        function(*given)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


def errors(name):
    """Of finding a name, and then of each call. NumPy imports much only once a function is called."""
    if name.startswith("encoding "):
        return [attempt(codecs.lookup, name.removeprefix("encoding "))]
    if (error := attempt(resolve, name)) or not name.startswith("numpy."):
        return [error]
    return ["", *(attempt(resolve(name), *arguments()[index]) for index in range(len(arguments())))]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps({name: errors(name) for name in json.load(sys.stdin)}))
