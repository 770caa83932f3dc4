"""Following a link, or taking up what a tab held before a reload."""

import secrets
from dataclasses import replace

from lab.core.errors import InputError
from lab.missions import grading
from lab.missions.mission import Mission
from lab.missions.progress import Progress
from lab.state import playing
from lab.state.embedding import Embedding
from lab.state.layers import Layers
from lab.state.links import Link, asks_for_embed, read_link
from lab.state.session import Session, check_size
from lab.state.workspaces import State, Workspace


def restore(session: Session, text: str) -> None:
    kept = State.read(text)
    session.state = kept.enter(kept.sandbox(session.bench))


def follow(session: Session, fragment: str, origin: str | None = None) -> None:
    """A link with a workspace's own `origin` is an older view of it, and only leads there."""
    if not fragment.lstrip("#"):
        playing.play(session)
        return
    try:
        link = read_link(fragment)
        for setup in filter(None, (link.setup, link.baseline)):
            check_size(setup)
    except InputError as error:
        if asks_for_embed(fragment) and not session.embedding:  # so that its host is told
            session.enter(Workspace.of(Link(Layers(session.bench), embedding=Embedding())))
        raise InputError(f"This link was not opened, and the setup below is not its own. {error}") from None
    kept = session.state.find(Workspace(link))
    if kept and kept.origin == origin:
        session.enter(kept, link.view)
    else:
        workspace, notice = arrival(session, link, secrets.token_hex(4) if origin is None else origin)
        session.enter(workspace, link.view)
        session.notice = notice
    session.show(link.view)


def arrival(session: Session, link: Link, origin: str) -> tuple[Workspace, str]:
    """The workspace that a link opens, and what the reader should know about it."""
    notices = [link.notice]
    if obstacle := _obstacle(session.progress, link):
        link = replace(link, mission=None, stage=0, unlocked=False)
        notices.append(f"{obstacle}, so the link's setup is open in the sandbox.")
    elif link.mission and link.mission.alone and link.setup == link.mission.stages[0].start:
        link = _resumed(session.progress, link, link.mission)
    workspace = replace(Workspace.of(link, origin), borrowed=_is_borrowed(session.progress, link))
    if old := session.state.find(workspace):
        workspace = replace(workspace, previous=old.move(link.layers).previous)
        if old.link.layers.files_alone == link.layers.files_alone:
            workspace = replace(workspace, imports=old.imports, fit=old.fit)
        elif old.imports.real:
            notices.append("The link has taken the place of your files. Undo brings them back.")
    return workspace, " ".join(filter(None, notices))


def _is_borrowed(progress: Progress, link: Link) -> bool:
    if not (link.mission and link.mission.drawn) or progress.cleared(link.mission) > link.stage:
        return False
    return grading.passes(link.mission.stages[link.stage], link.setup)


def _obstacle(progress: Progress, link: Link) -> str:
    if not (mission := link.mission):
        return ""
    reached = progress.unlocked(mission) and link.stage <= progress.cleared(mission)
    if not (reached or link.unlocked or link.embedding or mission.alone or mission.is_prologue):
        return f"You have not reached this part of “{mission.title}” yet"
    if not mission.stages[link.stage].allows(link.setup):
        return f"This link changes something that “{mission.title}” locks"
    return ""


def _resumed(progress: Progress, link: Link, mission: Mission) -> Link:
    """A teacher's mission has one link, so that must lead back to where the student had got to."""
    index = min(progress.cleared(mission), len(mission.stages) - 1)
    setup = progress.solution(mission) or progress.start(mission, index)
    return link if setup == link.setup else replace(link, layers=Layers.of(setup), stage=index)
