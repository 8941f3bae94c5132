"""What `cmake --install` leaves."""

import re
import shutil
from pathlib import Path

from package_case import BUILD, COMPONENTS, HERE, LIBDIR, VERSION, PackageCase
from tool_case import ROOT, main


class Headers(PackageCase):
    def test_each_compiles_alone_as_cpp17_without_other_libraries(self) -> None:
        compilers = ("g++", shutil.which("clang++-19") or "clang++")
        self.needs(*compilers)
        include = self.install() / "include"
        headers = sorted(path.relative_to(include) for path in include.rglob("*.h"))
        self.assertIn(Path("tc/egraph/analyzer.h"), headers)
        flags = ["-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-H", "-I", str(include)]
        for header in headers:
            (self.folder / "alone.cpp").write_text(f"#include <{header}>\n")
            for compiler in compilers:
                with self.subTest(f"{compiler} {header}"):
                    included = self.call(compiler, *flags, "alone.cpp")
                    self.assertIn(str(header), included)
                    self.assertNotRegex(included, r"(?<!/tc/codegen)/(boost/|fmt/|CLI/|llvm(-c)?/|z3[^/]*\.h)")

    def test_every_header_that_exports_is_installed(self) -> None:
        include = self.install() / "include/tc"
        folders = ["ir", "egraph", "rules", *(["codegen"] if len(COMPONENTS) == 3 else [])]
        for header in (path for folder in folders for path in (ROOT / folder).rglob("*.h")):
            if "TC_EXPORT" in header.read_text():
                self.assertTrue((include / header.relative_to(ROOT)).exists(), f"cmake/Install.cmake lacks {header}")


def readable(symbol: str) -> str:
    """Without default template arguments, ABI tags and the symbol's version."""
    symbol = re.sub(r"\[abi:\w+\]|__cxx11::|@.*", "", symbol)
    defaults = r", std::(allocator|char_traits|less)<"
    while found := re.search(defaults, symbol):
        end, depth = found.end(), 1
        while depth:
            depth += {"<": 1, ">": -1}.get(symbol[end], 0)
            end += 1
        symbol = symbol[: found.start()] + symbol[end:]
    symbol = re.sub(r"std::basic_(string|string_view)<char>", r"std::\1", symbol.replace(" >", ">"))
    return symbol.replace("std::map<std::string, tc::Declaration>", "tc::Declarations")


class Libraries(PackageCase):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.install()
        self.libraries = {name: self.prefix / LIBDIR / f"libtc-rewrite-{name}.so" for name in COMPONENTS}

    def test_one_target_builds_all_that_is_installed(self) -> None:
        if not (BUILD / "build.ninja").exists():
            self.skipTest("needs a build by Ninja")
        inputs = self.call("ninja", "-C", BUILD, "-t", "query", "tc_installed").split()
        made = {(BUILD / word).resolve().name for word in inputs}
        files = filter(Path.is_file, self.prefix.rglob("*"))
        binaries = {path.resolve().name for path in files if path.read_bytes().startswith(b"\x7fELF")}
        self.assertIn("tc-rewrite", binaries)
        self.assertEqual(binaries - made, set())

    def test_the_exports_are_those_listed(self) -> None:
        for name, library in self.libraries.items():
            table = self.call("nm", "--dynamic", "--defined-only", "--demangle", library)
            symbols = {readable(symbol) for symbol in re.findall(r"^\w+ [^A] (.*)$", table, re.MULTILINE)}
            found = "".join(f"{symbol}\n" for symbol in sorted(symbols))
            listed, actual = HERE / f"exports/{name}.txt", BUILD / f"tests/package/{name}.txt"
            actual.write_text(found)
            with self.subTest(name):
                self.assertEqual(listed.read_text(), found, f"if this is meant, copy {actual} to {listed}")

    def test_they_load_from_the_prefix_and_without_llvm(self) -> None:
        release = VERSION.rsplit(".", 1)[0]
        for name, library in self.libraries.items():
            with self.subTest(name):
                self.assertIn(f"soname: [{library.name}.{release}]", self.call("readelf", "--dynamic", library))
                loaded = self.call("ldd", "-r", library)
                self.assertNotRegex(loaded, "LLVM|libcuda|nvrtc|not found|undefined symbol")
                self.assertIn("libz3" if name == "core" else f"=> {self.libraries['core']}.{release}", loaded)

    def test_no_file_names_the_checkout_or_the_build(self) -> None:
        self.assertIn("Apache License", (self.prefix / "share/doc/tc-rewrite/LICENSE").read_text())
        for path in filter(Path.is_file, self.prefix.rglob("*")):
            # Debug information may name the sources, so of a binary only the search paths count.
            is_binary = path.read_bytes().startswith(b"\x7fELF")
            text = self.call("readelf", "--dynamic", path) if is_binary else path.read_text()
            for folder in (ROOT, BUILD):
                self.assertNotIn(f"{folder}/", text, path)


class MovedTool(PackageCase):
    def test_it_works_without_the_checkout_or_the_build(self) -> None:
        self.needs("strace")
        prefix = self.install()
        shutil.copy(ROOT / "examples/bias_clamp.ir", self.folder / "k.ir")
        traces = []

        def tool(*words: str) -> str:
            tracer = ("strace", "--follow-forks", "--trace=%file", "--output=trace")
            output = self.call(*tracer, str(prefix / "bin/tc-rewrite"), *words)
            traces.append((self.folder / "trace").read_text())
            self.assertIn("libz3", traces[-1])
            self.assertNotRegex(traces[-1], f'"({re.escape(str(ROOT))}|{re.escape(str(BUILD))})[/"]')
            return output

        self.assertEqual(tool("--version"), f"tc-rewrite {VERSION}\n")
        self.assertEqual(tool("simplify", "(i * 8 + j) / 8", "--assume", "i >= 0 and 0 <= j and j < 8"), "i\n")
        self.assertIn("__global__", tool("k.ir", "--emit=cuda"))
        if "cpu" not in COMPONENTS:
            self.skipTest("the rest needs the CPU back end")
        tool("k.ir", "--emit=obj", "-o", "k.o")
        self.assertIn(" T bias_clamp", self.call("nm", "k.o"))
        self.assertIn("bit for bit", tool("run", "k.ir", "--device=cpu", "--compare"))
        self.assertIn(f"{prefix}/lib/tc-rewrite/", traces[-1])


if __name__ == "__main__":
    main()
