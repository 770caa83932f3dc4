"""One run, or two compared."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lab import benches
from lab.analysis.ranged_comparison import RangedComparison
from lab.benches import includes
from lab.core.bench import DEFAULT_BENCH
from lab.core.errors import InputError, quote
from lab.core.run import Run
from lab.core.setup import Setup
from lab.core.shorthands import STARTS
from lab.formats.files import FilePath
from lab.state.layers import Layers
from lab.state.links import read_link
from lab.state.profiles import Profile
from lab.state.question import Question

if TYPE_CHECKING:
    from lab.ui.explorer import Explorer


def gather(
    bench: str | None = None,
    link: str | None = None,
    profile: Profile | FilePath | None = None,
    **settings: Any,
) -> Layers:
    """A link's setup or the defaults, then a preset and a workload, a profile, and some settings."""
    saved = Profile.of(profile).layers if profile else None
    opened = None if link is None else read_link(str(link))
    layers = opened.layers if opened else saved or Layers(benches.load(bench or DEFAULT_BENCH))
    for name in bench, saved and saved.bench.name:
        if name not in (None, layers.bench.name):
            raise InputError(
                f"The link, the profile and the bench must agree, but name {layers.bench.name} and "
                f"{quote(name)}."
            )
    starts = {kind: settings.pop(kind) for kind in STARTS if kind in settings}
    if opened:
        layers = layers.override(starts)
        layers = layers.overlay(saved) if saved else layers
    given = layers.bench.resolve(includes.opened(layers.bench, settings))
    layers = layers.change(starts | given)
    for listed, count in layers.bench.lists:
        number, flag = layers.setup.values[count], layers.bench.settings[listed].flag
        asked = layers.bench.settings[count].read(given.get(count, number))
        if listed not in given and asked != number:
            raise InputError(f"{count} cannot be {asked}, since {flag} lists {number}. Change that instead.")
    for words in filter(None, [opened.notice if opened else "", *layers.notes()]):
        warnings.warn(words, stacklevel=2)
    return layers


class DescribedRun(Run):
    """A run that remembers where its values came from, which the range of a comparison depends on."""

    def __init__(self, layers: Layers) -> None:
        super().__init__(layers.setup)
        self.layers = layers


def describe(bench: str | None = None, **settings: Any) -> Setup:
    return describe_layers(bench, **settings).setup


def describe_layers(bench: str | None = None, **settings: Any) -> Layers:
    """As `gather`, but it refuses the keywords that only `recommend` takes."""
    for name in Question.take(dict(settings)):
        raise InputError(f"{name} is a keyword of `recommend`, and not a setting.")
    return gather(bench, **settings)


def run(bench: str | None = None, **settings: Any) -> Run:
    """Run a bench, by default `architectures`.

    Keywords are the settings that `swarm-lab params` lists, and `events`, `tasks`, `seed`, `link`
    and `profile`.
    Bad input raises `InputError`, a `ValueError`.
    """
    return DescribedRun(describe_layers(bench, **settings))


def explore(bench: str | None = None, **settings: Any) -> Explorer:
    """A Panel app with widgets, the headline figures and curves. Keywords are those of `run`.

    Its `run` is a parameter that follows the widgets.
    """
    layers = describe_layers(bench, **settings)
    from lab.ui.explorer import Explorer  # Panel is slow to import

    return Explorer(layers, DescribedRun)


def compare(
    first: Run | Mapping[str, Any], second: Run | Mapping[str, Any], **shared: Any
) -> RangedComparison:
    """Compare two runs: `second` minus `first`, paired when they share their seed and number of tasks.

    Each side is a run or a dict of settings. Keywords are settings for both sides.
    Each difference has a 90% `plausible` range, beside the `low` and `high` of its luck.
    """
    before = _side(first, shared)
    known = next((each.layers for each in (before, first) if isinstance(each, DescribedRun)), None)
    return RangedComparison(before, _side(second, shared), known or Layers.of(before.setup))


def _side(side: object, shared: Mapping[str, Any]) -> Run:
    if isinstance(side, Run):
        return Run(side.setup.change(includes.opened(side.setup.bench, shared))) if shared else side
    if isinstance(side, Mapping):
        return run(**{**shared, **side})
    raise InputError(f"Each side must be a run or a dict of settings, not {quote(side)}.")
