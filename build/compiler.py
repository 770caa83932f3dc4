"""Putting the site together."""

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urljoin

from markupsafe import Markup

from lab.benches import includes
from lab.core.errors import InputError
from lab.formats import outputs
from lab.formats.fields import within
from lab.missions import checking, mission_files
from lab.state import links
from lab.state.embedding import Embedding
from lab.ui import document
from lab.ui.templating import PACKAGE, STATIC, environment

from . import licences, packs, rewriting, screens
from .downloads import downloads, idiomorph
from .runtime import runtime
from .tools import HERE, PINS, SHELL, Report, cached, fingerprint

FOLDER = "lab-files"  # beside index.html; every name in it changes with its content
MARKER = f"{FOLDER}/pins.json"  # shows that a folder holds a build
PLOTS = "plots.bin"  # the one pack that a start does not wait for


def compiled(report: Report, missions: Mapping[str, str] | None = None, address: str = "") -> Path:
    """The site for this copy of the lab, built if the cache does not have it."""
    sources = packs.read_folder(PACKAGE, PACKAGE.parent)
    tools = packs.read_folder(HERE, HERE)
    recipe = [*map(str.encode, sources), *sources.values(), *tools.values()]
    home = mission_files.ADDED.relative_to(PACKAGE.parent).as_posix()
    added = {f"{home}/{name}.toml": text.encode() for name, text in (missions or {}).items()}

    def make(folder: Path) -> None:
        fetched = downloads(report)
        base = runtime(fetched, report)
        lab = cached("lab", recipe, lambda made: _compile_lab(made, sources, fetched, base, report))
        plots, code = packs.split(packs.read_folder(lab / "code", lab / "code"), packs.PRUNING["plots"])
        files = packs.read_folder(base / "files", base / "files") | {
            "lab.bin": packs.compress(packs.bundle(code | added)),
            PLOTS: packs.compress(packs.bundle(packs.read_folder(base / "plots", base / "plots") | plots)),
        }
        packs.write_folder(folder, _lay_out(files, lab, (base / "licences.txt").read_text("utf-8"), address))

    shell = packs.read_folder(SHELL, SHELL).values()
    return cached("site", [address.encode(), *recipe, *map(str.encode, added), *added.values(), *shell], make)


def _compile_lab(folder: Path, sources: packs.Files, fetched: Path, base: Path, report: Report) -> None:
    """The slow part of a build, which no added mission or address changes."""
    report("Compiling the lab…")
    code = packs.to_bytecode(rewriting.rewrite(packs.prune(sources, "lab")), fetched, base / "packages")
    packs.write_folder(folder / "code", {name: code[name] for name in code if not name.endswith(".html")})
    places, shipped = screens.explore(f"{FOLDER}/screens")
    packs.write_folder(folder / "screens", shipped)
    (folder / "places.json").write_text(json.dumps(places), "utf-8")


def _render(name: str, **context: object) -> Markup:
    return Markup(environment().from_string((SHELL / name).read_text("utf-8")).render(context))


def _lay_out(files: packs.Files, lab: Path, third_party: str, address: str) -> packs.Files:
    scripts = {
        path.name: path.read_bytes()
        for each in (STATIC, SHELL)
        for path in each.glob("*.js")
        if path.name != "offline.js"
    }
    library = idiomorph()
    scripts["idiomorph.js"] = (library / "idiomorph.js").read_bytes()
    notices = licences.notices(third_party, (library / "LICENSE").read_text("utf-8"))
    assets = f"{FOLDER}/page-{fingerprint(scripts[name] for name in sorted(scripts))}/"
    addresses = {name: f"{FOLDER}/{packs.stamped(name, content)}" for name, content in files.items()}
    manifest = {name: {"url": addresses[name], "bytes": len(content)} for name, content in files.items()}
    picture = (SHELL / "preview.png").read_bytes()
    preview = f"{FOLDER}/{packs.stamped('preview.png', picture)}"
    head = _render(
        "head.html",
        manifest=manifest,
        abi=PINS["pyodide"]["abi"],
        assets=assets,
        places=json.loads((lab / "places.json").read_bytes()),
        preview=urljoin(address, preview),
    )
    build = fingerprint([head.encode(), document.page(assets).encode()])
    head += Markup("<!-- build {} -->").format(build)
    poster = _render(
        "embed.html",
        tokens=Markup((STATIC / "tokens.css").read_text("utf-8")),
        megabytes=round(sum(len(files[name]) for name in files.keys() - {PLOTS} if ".bin" in name) / 1e6 + 1),
        panels=",".join(Embedding.panels),
    )
    # It runs after the page's own script, so that the first moves never queue behind Python.
    loader = f'<script type="module" src="{assets}loader.js"></script>'
    site = {
        "embed.html": poster.encode(),
        "index.html": document.page(assets, head=head, body=loader, licences="licences.txt").encode(),
        "licences.txt": notices.encode("utf-8-sig"),  # the byte order mark tells a browser the encoding
        ".nojekyll": b"",
        MARKER: json.dumps(PINS, indent=2).encode(),
        preview: picture,
        **packs.read_folder(lab / "screens", lab / "screens"),
        **{assets + name: content for name, content in scripts.items()},
        **{addresses[name]: content for name, content in files.items()},
    }
    return site | {"offline.js": _service_worker(build, site)}


def _service_worker(build: str, site: packs.Files) -> bytes:
    hashes = {
        name: f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"
        if name.endswith((".bin", ".js"))
        else ""
        for name, content in site.items()
        if name.endswith((".bin", ".js", ".html", ".txt"))
    }
    listing = json.dumps({"name": build, "files": hashes})
    return f"globalThis.build = {listing};\n".encode() + (SHELL / "offline.js").read_bytes()


def read_missions(folder: Path) -> dict[str, str]:
    """Each file's text, once it is known to be a sound mission."""
    found = {path.stem: includes.open_whole(path) for path in sorted(folder.glob("*.toml"))}
    found = {name: file for name, file in found.items() if not includes.is_design(file)}
    if not found:
        raise InputError(f"--missions {folder} holds no mission in a .toml file.")
    for name, file in found.items():
        mission = mission_files.read_own(file.name, file.text)
        with within(file.name):
            links.opening(mission)
            if any(name == each.name for each in mission_files.all_built_in()):
                raise InputError("A built-in mission has that name. Rename the file.")
            if faults := checking.faults(mission):
                raise InputError(f"The mission is not sound. {' '.join(faults)}")
    return {name: file.text for name, file in found.items()}


def publish(out: Path, report: Report, missions: Mapping[str, str] | None = None, address: str = "") -> None:
    """Copy the site into a folder. It replaces an earlier build there, and nobody else's files.

    `address` is where it will be hosted. If it is interrupted, an earlier build there still works,
    and the folder can be built in again.
    """
    try:
        _check_folder(out)
        built = compiled(report, missions, address)
        site = packs.read_folder(built, built)
        (out / MARKER).touch()
        for name in sorted(site, key=lambda name: (not name.startswith(FOLDER), name)):  # the pages last
            (out / name).parent.mkdir(exist_ok=True)
            with outputs.writing(out / name, encoding=None) as stream:
                stream.write(site[name])
        _remove_all_but({out / name for name in site}, out / FOLDER)
    except OSError as error:
        raise InputError(f"Could not write the site to {out}: {error}") from None


def _check_folder(out: Path) -> None:
    pages = [out / name for name in ("index.html", "embed.html", "offline.js", "licences.txt")]
    if not (out / MARKER).is_file():
        for path in *pages, *(out / FOLDER).glob("*"):
            if path.exists():
                raise InputError(
                    f"--out {out} already holds {path.relative_to(out)}, not from Swarm Lab. "
                    "Choose another folder."
                )
    (out / FOLDER).mkdir(parents=True, exist_ok=True)
    for path in *pages, out / MARKER:
        outputs.check(path)


def _remove_all_but(kept: set[Path], folder: Path) -> None:
    for path in sorted(folder.rglob("*"), reverse=True):  # a folder's files come before it
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif path not in kept:
            path.unlink()
