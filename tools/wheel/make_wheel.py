"""Makes the one wheel in dist/. `./dev wheel` runs this with the tools of requirements.txt on the path.

LLVM is linked into its module, which exports none of it. Debian has Z3 only as a shared library, so auditwheel copies
that and the like under new file names. Their symbols get new names too: the dynamic linker would otherwise bind our
`Z3_mk_solver` to whichever Z3 the process has loaded globally.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-wheel"
DIST = ROOT / "dist"
SYMBOL_PREFIX = "tc_rewrite_"

# The wheel carries nanobind's back end for these releases of Python 3. For a later one, pip fetches it.
PYTHON_MINORS = range(11, 16)
NANOBIND_BACKEND = "1.0.0"

# The Debian packages whose code is compiled in. Those of the copied libraries are looked up.
COMPILED_IN = ("libboost1.81-dev", "libcli11-dev", "libzstd-dev", "llvm-19-dev", "zlib1g-dev")


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def output(*words: str | Path) -> str:
    return subprocess.check_output(words, text=True).strip()


def pip(*words: str | Path) -> None:
    run(sys.executable, "-m", "pip", "--disable-pip-version-check", *words)


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def system_library(name: str) -> Path:
    return Path(output("g++", f"-print-file-name={name}")).resolve(strict=True)


def build(folder: Path) -> Path:
    """With the settings of the release preset, so that ccache serves most objects."""
    presets = json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"]
    defines = next(preset for preset in presets if preset["name"] == "release")["cacheVariables"]
    defines |= {"TC_PORTABLE_WHEEL": "ON", "CMAKE_MODULE_LINKER_FLAGS": defines["CMAKE_EXE_LINKER_FLAGS"]}
    settings = [f"build-dir={BUILD}", f"wheel.py-api=cp3{PYTHON_MINORS[0]}"]
    settings += [f"cmake.define.{name}={value}" for name, value in defines.items()]
    options = [f"--config-settings={setting}" for setting in settings]
    pip("wheel", ROOT, "--verbose", "--no-build-isolation", "--no-deps", "--wheel-dir", folder, *options)
    return only(folder, "*.whl")


def defined_symbols(library: Path) -> set[str]:
    """But for the entry of a Python module, which is looked up by its name."""
    lines = output("nm", "--dynamic", "--defined-only", "--without-symbol-versions", "--portability", library)
    # Type A is the name of a version.
    return {name for name, kind, *_ in map(str.split, lines.splitlines()) if kind != "A" and "PyInit_" not in name}


def rename_symbols(libraries: list[Path], users: list[Path], scratch: Path) -> None:
    defined = {library: defined_symbols(library) for library in libraries}
    # A reference to a template that the C++ runtime has too is left for the runtime.
    shared = set[str]().union(*defined.values()) - defined_symbols(system_library("libstdc++.so.6"))
    table = scratch / "symbols.txt"
    for binary in libraries + users:
        names = shared | defined.get(binary, set())
        table.write_text("".join(f"{name} {SYMBOL_PREFIX}{name}\n" for name in sorted(names)))
        run("patchelf", "--rename-dynamic-symbols", table, binary)


def add_openmp(package: Path) -> Path:
    """The LLVM module opens this by its path where the system has no OpenMP runtime. Gives the original."""
    original = system_library("libgomp.so.1")
    copy = package / "lib/tc-rewrite/libtc_gomp.so"
    shutil.copy(original, copy)
    run("patchelf", "--set-soname", copy.name, copy)
    return original


def add_nanobind_backends(package: Path, metadata: Path, platform: str, scratch: Path) -> None:
    folder = package / "_nanobind"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("backend_loader.py"), folder / "__init__.py")
    machine = platform.split("_", 3)[3]
    for minor in PYTHON_MINORS:
        wanted = (f"--python-version=3.{minor}", f"--platform=manylinux_2_28_{machine}", "--only-binary=:all:")
        pip("download", "--quiet", "--no-deps", "--dest", scratch, *wanted, f"nanobind-backend=={NANOBIND_BACKEND}")
        with zipfile.ZipFile(only(scratch, f"nanobind_backend-*-cp3{minor}-*.whl")) as archive:
            (name,) = (name for name in archive.namelist() if name.endswith(".so"))
            (folder / Path(name).name).write_bytes(archive.read(name))
    rename_symbols(sorted(folder.glob("*.so")), [], scratch)
    requirement = f'Requires-Dist: nanobind-backend>={NANOBIND_BACKEND}; python_version > "3.{PYTHON_MINORS[-1]}"'
    metadata.write_text(metadata.read_text().replace("\n\n", f"\n{requirement}\n\n", 1))


def debian_package(library: Path) -> str:
    return output("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(":")[0]


def add_licences(folder: Path, libraries: list[Path]) -> None:
    folder.mkdir(parents=True)
    for package in {*COMPILED_IN, *map(debian_package, libraries)}:
        text = Path("/usr/share/doc", package, "copyright").read_text()
        source = output("dpkg-query", "--show", "--showformat=${source:Package}_${source:Upstream-Version}", package)
        (folder / f"{source}.txt").write_text(text)
        # Debian's files refer to the common licences, and do not repeat them.
        for common in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text):
            shutil.copy(common, folder)
    nanobind = Path(output(sys.executable, "-m", "nanobind", "--include_dir")).parent
    shutil.copy(only(nanobind.parent, "nanobind-*.dist-info/**/LICENSE"), folder / "nanobind.txt")
    # nanobind holds robin-map, whose licence is the comment that opens its header.
    header = (nanobind / "ext/robin_map/include/tsl/robin_map.h").read_text()
    (folder / "robin-map.txt").write_text(header[: header.index("*/")] + "*/\n")


def main(scratch: Path) -> None:
    run("auditwheel", "repair", "--only-plat", "--wheel-dir", scratch / "repaired", build(scratch / "built"))
    repaired = only(scratch / "repaired", "*.whl")
    run("wheel", "unpack", "--dest", scratch / "unpacked", repaired)
    tree = only(scratch / "unpacked", "*")
    package, info = tree / "tc_rewrite", only(tree, "*.dist-info")

    copies = sorted((tree / "tc_rewrite.libs").iterdir())
    users = [only(package, pattern) for pattern in ("_native.*.so", "bin/tc-rewrite", "lib/tc-rewrite/libtc_llvm.so")]
    rename_symbols(copies, users, scratch)
    originals = [system_library(re.sub(r"-[0-9a-f]{8}\.so", ".so", copy.name)) for copy in copies]
    originals.append(add_openmp(package))
    add_nanobind_backends(package, info / "METADATA", repaired.stem.split("-")[-1], scratch)
    add_licences(info / "licenses/bundled", originals)

    DIST.mkdir(exist_ok=True)
    for old in DIST.glob("tc_rewrite-*.whl"):
        old.unlink()
    run("wheel", "pack", "--dest-dir", DIST, tree)
    run("auditwheel", "show", only(DIST, "tc_rewrite-*.whl"))


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
    except subprocess.CalledProcessError as failure:
        sys.exit(f"error: {' '.join(map(str, failure.cmd))} failed with status {failure.returncode}")
