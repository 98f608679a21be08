#!/usr/bin/env python3
"""Makes the other packages of a release from its wheels, so that each binary is built once: `pack.py FOLDER`.

Beside each wheel in FOLDER it writes an archive, which `cargo binstall` and the Action fetch, and the platform's npm
package. It also writes npm's launcher. One wheel must be for this machine, since its binary writes the man pages.
"""

import json
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CARGO = tomllib.loads((ROOT / "Cargo.toml").read_text())
SERVER = json.loads((ROOT / "server.json").read_text())
VERSION: str = CARGO["workspace"]["package"]["version"]
NOTICES = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]
CPUS = {"x86_64": "x64", "AMD64": "x64", "aarch64": "arm64", "arm64": "arm64"}


class Platform(NamedTuple):
    target: str
    # A pattern for the last tag of a wheel's name.
    wheel: str
    # As Node.js calls them.
    os: str
    cpu: str

    @property
    def package(self) -> str:
        return f"lodemap-{self.os}-{self.cpu}"


PLATFORMS = [Platform(**row) for row in json.loads((ROOT / "packaging/platforms.json").read_text())]


def binary_in(wheel: Path, folder: Path) -> Path:
    with zipfile.ZipFile(wheel) as contents:
        [name] = [name for name in contents.namelist() if ".data/scripts/" in name]
        binary = Path(contents.extract(name, folder))
    binary.chmod(0o755)
    return binary


def write_archive(system: Platform, binary: Path, man: Path, out: Path) -> None:
    name = f"lodemap-v{VERSION}-{system.target}"
    with tarfile.open(out / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
        for path in [binary, man, ROOT / "docs", *(ROOT / notice for notice in NOTICES)]:
            archive.add(path, f"{name}/{path.name}")


def write_npm(name: str, files: dict[str, Path], fields: dict[str, Any], out: Path) -> None:
    manifest = {
        "name": name,
        "version": VERSION,
        "description": CARGO["package"]["description"],
        "license": CARGO["workspace"]["package"]["license"],
        **({"repository": CARGO["package"]["repository"]} if "repository" in CARGO["package"] else {}),
        **fields,
    }
    with tempfile.TemporaryDirectory() as scratch:
        for inside, source in (files | {notice: ROOT / notice for notice in NOTICES}).items():
            Path(scratch, inside).parent.mkdir(exist_ok=True)
            shutil.copy(source, Path(scratch, inside))
        Path(scratch, "package.json").write_text(json.dumps(manifest, indent=2))
        command = [shutil.which("npm") or "npm", "pack", "--loglevel=error", "--pack-destination", str(out)]
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)


def write_platform_package(system: Platform, binary: Path, out: Path) -> None:
    fields = {"os": [system.os], "cpu": [system.cpu], "preferUnplugged": True}
    libc = {"libc": ["glibc"]} if system.os == "linux" else {}
    write_npm(system.package, {f"bin/{binary.name}": binary}, fields | libc, out)


def write_launcher(man: Path, out: Path) -> None:
    pages = {f"man/{page.name}": page for page in sorted(man.iterdir())}
    fields = {
        "keywords": CARGO["package"]["keywords"],
        "mcpName": SERVER["name"],
        "type": "module",
        "bin": {"lodemap": "bin/lodemap.js"},
        "man": list(pages),
        "engines": {"node": ">=18"},
        "optionalDependencies": {system.package: VERSION for system in PLATFORMS},
    }
    write_npm("lodemap", {"bin/lodemap.js": ROOT / "packaging/npm/lodemap.js"} | pages, fields, out)


def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        binaries = {
            system: binary_in(wheel, Path(scratch, system.target))
            for wheel in out.glob(f"lodemap-{VERSION}-*.whl")
            for system in PLATFORMS
            if fnmatch(wheel.stem.rsplit("-", 1)[1], system.wheel)
        }
        here = (sys.platform, CPUS.get(platform.machine()))
        own = [binary for system, binary in binaries.items() if (system.os, system.cpu) == here]
        if not own:
            sys.exit(
                f"{out} has no wheel of lodemap {VERSION} for this machine: build one with `pip wheel -w FOLDER .`"
            )
        man = Path(scratch, "man")
        subprocess.run([own[0], "man", man], check=True)
        for system, binary in binaries.items():
            write_archive(system, binary, man, out)
            write_platform_package(system, binary, out)
        write_launcher(man, out)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
