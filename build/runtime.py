"""Everything in the site that is not the lab's own. It changes only with the pins."""

from pathlib import Path

from . import deferring, licences, packs, rewriting
from .tools import HERE, Report, cached

# Panel's JavaScript folder holds proprietary code too, so scripts are copied by name alone.
SCRIPTS = {
    "bokeh.js": "bokeh/server/static/js/bokeh.min.js",
    "widgets.js": "bokeh/server/static/js/bokeh-widgets.min.js",
    "panel.js": "panel/dist/panel.min.js",
}


def runtime(downloads: Path, report: Report) -> Path:
    """A folder with the `files/` to serve, the compiled `packages/` and `plots/`, and `licences.txt`."""

    def make(folder: Path) -> None:
        report("Compiling the runtime (about half a minute, once)…")
        pyodide = packs.read_folder(downloads / "pyodide", downloads / "pyodide")
        wheels: packs.Files = {}
        for wheel in sorted((downloads / "wheels").glob("*.whl")):
            wheels |= packs.read_zip(wheel)
        library = packs.prune(packs.read_zip(downloads / "pyodide/python_stdlib.zip"), "standard_library")
        library = packs.to_bytecode(rewriting.rewrite(library), downloads)
        sources = packs.prune(wheels, "packages") | dict.fromkeys(packs.PRUNING["emptied"], b"")
        packages = packs.to_bytecode(rewriting.rewrite(deferring.defer(sources)), downloads)
        numpy, rest = packs.split(packages, ["numpy*"])
        plots, rest = packs.split(rest, packs.PRUNING["plots"])
        files = {
            "pyodide.js": pyodide["pyodide.mjs"],  # some hosts do not know .mjs
            "interpreter.js": pyodide["pyodide.asm.mjs"],
            "python.bin": packs.compress(pyodide["pyodide.asm.wasm"]),
            "library.bin": packs.compress(packs.stored_zip(library)),
            "numpy.bin": packs.compress(packs.bundle(numpy)),
            "packages.bin": packs.compress(packs.bundle(rest)),
            **{name: wheels[path] for name, path in SCRIPTS.items()},
        }
        packs.write_folder(folder / "files", files)
        packs.write_folder(folder / "packages", packages)
        packs.write_folder(folder / "plots", plots)
        (folder / "licences.txt").write_text(licences.third_party(wheels), "utf-8")

    recipe = (
        "pins.toml",
        "pruning.toml",
        "runtime.py",
        "packs.py",
        "deferring.py",
        "rewriting.py",
        "bytecode.py",
        "bytecode.mjs",
        "licences.py",
    )
    return cached("runtime", [(HERE / name).read_bytes() for name in recipe], make)
