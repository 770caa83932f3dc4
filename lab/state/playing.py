"""The way through the prologue, the missions and the challenges."""

from dataclasses import replace

from lab import benches
from lab.core.errors import InputError
from lab.missions import mission_files
from lab.missions.mission import Mission
from lab.missions.progress import Progress
from lab.state.layers import Layers
from lab.state.links import Link
from lab.state.session import Session
from lab.state.workspaces import Workspace


def play(session: Session) -> None:
    """Return to the mission under way, or start whatever comes next."""
    for workspace in session.state.missions(session.bench):
        mission = workspace.link.mission
        if mission and not (mission.is_prologue or (mission.alone and session.progress.finished(mission))):
            session.enter(workspace)
            return
    _begin(session, session.progress.next_mission(session.bench))


def go_to_bench(session: Session, name: str) -> None:
    """The same kind of place, on another bench."""
    view, playing = session.view, session.mission
    session.enter(session.state.sandbox(benches.load(name)), view)
    if playing and not view:
        play(session)


def go_to_mission(session: Session, bench: str, name: str) -> None:
    """Return to where it was left, or begin it. A solved mission begins again, unless it was drawn."""
    mission = mission_files.find(benches.load(bench), name)
    opened = [each for each in session.state.missions(mission.bench) if each.link.mission is mission]
    if opened and (mission.drawn or not session.progress.finished(mission)):
        session.enter(opened[0])
    elif opened or session.progress.unlocked(mission):
        _begin(session, mission)
    else:
        raise InputError(f"Finish the earlier missions to unlock “{mission.title}”.")


def restart(session: Session) -> None:
    if session.mission:
        _begin(session, session.mission)


def _begin(session: Session, mission: Mission, index: int | None = None) -> None:
    progress = session.progress
    if index is None:
        index = 0 if progress.finished(mission) else progress.cleared(mission)
    link = Link.to(progress.start(mission, index), mission, index, unlocked=not progress.unlocked(mission))
    embedding = session.embedding if mission is session.mission else None
    session.enter(Workspace(replace(link, embedding=embedding)))
    session.hints_shown = 0


def go_to_scene(session: Session, index: int) -> None:
    """After the last come the missions."""
    if not (prologue := session.mission) or not prologue.is_prologue:
        return  # the second half of a double click
    session.progress.reach(prologue, index)
    if index < len(prologue.stages):
        _begin(session, prologue, index)
    else:
        play(session)


def advance(session: Session) -> None:
    """Go on to the next stage, the next mission or, after the last, the ending."""
    if not (mission := session.mission) or not session.won:
        return  # the second half of a double click
    missions = mission_files.series(mission)
    if session.stage_index + 1 < len(mission.stages):
        _next_stage(session, mission, session.stage_index + 1)
    elif mission is not missions[-1]:
        _begin(session, missions[missions.index(mission) + 1])
    else:
        session.show("benches" if mission.alone else "ending")


def _next_stage(session: Session, mission: Mission, index: int) -> None:
    progress, last, drawn = session.progress, session.setup, mission.stages[index].drawn
    progress.clear(mission, index - 1, last)  # Undo may have led to an earlier win
    start = progress.start(mission, index).change({"seed": last.seed})
    moved = session.workspace.relink(
        layers=Layers.of(start), stage=index, baseline=None, task=None, editing=""
    )
    session.enter(Workspace(moved.link, previous=last))
    if drawn and not progress.carried(mission, index):
        session.notice = "Your design cannot be used after this event, so this part starts from another."
    elif drawn and session.passes:
        progress.clear(mission, index, start)


def hint(session: Session) -> None:
    session.hints_shown += 1


def predict(session: Session, choice: int) -> None:
    if session.mission and session.may_predict:
        session.progress.predict(session.mission, choice)
    elif session.mission and session.progress.prediction(session.mission) != choice:  # as in another tab
        session.notice = "That guess does not count: a mission takes one, before the first move."


def forget_progress(session: Session) -> None:
    session.progress = Progress()
    session.sandbox()
    sandboxes = tuple(each for each in session.state.workspaces if not each.link.mission)
    session.commit(replace(session.state, workspaces=sandboxes))
    play(session)
    session.steps.clear()
