"""The licences of the libraries that are compiled or bundled into an artefact."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

HEADING = """\
ferromars includes parts of Rust's standard library (MIT OR Apache-2.0), and of the libraries below.
Each text follows the libraries that it came with.
"""
LICENCE_FILE = re.compile(r"licen[sc]e|copying|copyright|notice", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Library:
    title: str
    folder: Path

    def texts(self) -> list[str]:
        files = [path for path in sorted(self.folder.iterdir()) if LICENCE_FILE.match(path.name)]
        texts = [path.read_text("utf-8", "replace").strip() for path in files if path.is_file()]
        return texts or ["These come with no text. Their licences are as named above."]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def crates(manifest: Path, packages: list[str], target: str) -> Iterator[Library]:
    """Those from a registry that some packages link to, on one target."""
    options = ["--locked", f"--manifest-path={manifest}"]
    chosen = [f"--package={package}" for package in packages]
    flat = ["--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}"]
    tree = output_of("cargo", "tree", *options, *chosen, *flat)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(output_of("cargo", "metadata", "--format-version=1", *options))
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            title = f"{crate['name']} {crate['version']} ({crate['license']})"
            yield Library(title, Path(crate["manifest_path"]).parent)


def node_packages(project: Path) -> Iterator[Library]:
    listed = output_of("npm", f"--prefix={project}", "ls", "--omit=dev", "--all", "--parseable")
    for folder in map(Path, listed.splitlines()[1:]):
        package = json.loads((folder / "package.json").read_bytes())
        yield Library(f"{package['name']} {package['version']} ({package['license']})", folder)


def notices(libraries: Iterable[Library]) -> str:
    users = defaultdict(list)
    for library in sorted(set(libraries)):
        for text in library.texts():
            users[text].append(library.title)
    sections = ["\n".join([*titles, "", text, ""]) for text, titles in users.items()]
    return f"\n{'=' * 80}\n\n".join([HEADING, *sections])
