"""The notices that serving the runtime calls for."""

import sys
import sysconfig
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from .tools import PINS

RULE = "\n\n" + "=" * 79 + "\n"
CHANGES = (
    "Changes made to CPython and to the Python packages below: unused parts are left out, and the rest is\n"
    "compiled to bytecode without documentation, functions' annotations or line numbers. Some imports are\n"
    "put off until their first use, a few lines that serve only documentation or servers are taken out, and\n"
    "NumPy's linear algebra extension is replaced by an empty module."
)
PYODIDE = """Pyodide {version}

Pyodide is used under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its JavaScript and WebAssembly are unmodified, and its Python is compiled as CPython's is, below.
Its source is at https://github.com/pyodide/pyodide/tree/{version}
That source also holds its changes to CPython {python} (in cpython/patches), and the build of the libraries
that it links, such as Emscripten's (MIT)."""
SCRIPTS = (
    "BokehJS and Panel's JavaScript come unmodified from the bokeh and panel wheels, under those licences,\n"
    "with the notices of what they bundle in the files themselves."
)


def _cpython() -> str:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix  # Unix, then Windows
    texts = [path.read_text("utf-8") for folder in folders for path in Path(folder).glob("LICENSE.txt")]
    return (
        "CPython, under the Python Software Foundation License: https://docs.python.org/3/license.html\n\n"
        + ("".join(texts[:1]))
    )


def third_party(wheel_files: Mapping[str, bytes]) -> str:
    """The notices of Pyodide, CPython and the wheels. It needs unpruned wheels, for their licence files."""
    wheels = [
        f"{name.replace('.dist-info/licenses/', ': ')}\n\n{content.decode()}"
        for name, content in wheel_files.items()
        if ".dist-info/licenses/" in name
    ]
    return RULE.join([PYODIDE.format(**PINS["pyodide"]), CHANGES, SCRIPTS, _cpython(), *wheels])


def notices(third_party_text: str, idiomorph_licence: str) -> str:
    own = metadata.distribution("swarm-lab").read_text("licenses/LICENSE")
    idiomorph = f"Idiomorph {PINS['idiomorph']['version']}\n\n{idiomorph_licence}"
    return RULE.join([f"Swarm Lab\n\n{own}", idiomorph, third_party_text])
