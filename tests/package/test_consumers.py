"""Projects that are built against the installed tree."""

import re
from pathlib import Path

from package_case import COMPONENTS, HERE, SETTINGS, VERSION, PackageCase
from tool_case import ROOT, main


class ConsumerCase(PackageCase):
    def build_installed(self, source: Path, *options: str) -> Path:
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "fmt", "LLVM", "Z3")]
        flags = f"-DCMAKE_CXX_FLAGS={SETTINGS['CMAKE_CXX_FLAGS']} -Wall -Wextra -pedantic -Werror"
        self.configure(source, f"-DCMAKE_PREFIX_PATH={self.install()}", "-DCMAKE_BUILD_TYPE=", flags, *hidden, *options)
        return self.build()


class FindPackage(ConsumerCase):
    def test_each_library_works_under_gcc_and_its_errors_are_caught(self) -> None:
        self.needs("g++")
        options = ("-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_EXE_LINKER_FLAGS=", "-DCMAKE_CXX_VISIBILITY_PRESET=hidden")
        self.run_consumers(self.build_installed(HERE / "consumer", *options), COMPONENTS)

    def test_versions_and_components(self) -> None:
        prefix = self.install()
        found = self.find_package(prefix, f"{VERSION} REQUIRED COMPONENTS {' '.join(COMPONENTS)}")
        self.assertIn(f"cpu: {'TRUE' if 'cpu' in COMPONENTS else 'FALSE'}", found)
        self.find_package(prefix, "REQUIRED OPTIONAL_COMPONENTS tpu")
        self.assertIn("has no component 'tpu'", self.find_package(prefix, "REQUIRED COMPONENTS core tpu", fails=True))
        self.find_package(prefix, "0.0 REQUIRED")  # A project that asks for an earlier release takes this one.
        self.assertIn(f"version: {VERSION}", self.find_package(prefix, "99.0 REQUIRED", fails=True))


class CinnPass(ConsumerCase):
    def test_the_example_passes_its_checks(self) -> None:
        self.assertIn("=> (min i j)\n", self.call(self.build_installed(ROOT / "examples/cinn_pass") / "cinn_pass"))


class RulesSuite(ConsumerCase):
    def test_each_rule_is_a_case(self) -> None:
        report = self.call(self.build_installed(HERE / "rules_suite") / "my_rules_test", fails=True)
        for expected in (
            "OK ] MyRules.twice",
            "FAILED  ] MyRules.div_self",
            "div_self: counterexample: x = 0",
            "OK ] MyRules.trusted_square",
            "FAILED  ] MyRules.square",
            "FAILED  ] Missing.Loads",
            "missing.rules: error: ",
            "PASSED  ] 2 tests",
        ):
            self.assertIn(expected, report)


class CppManual(ConsumerCase):
    def test_the_code_prints_what_its_comments_say(self) -> None:
        """The C++ blocks are the body of one `main`, and the first CMake block builds it."""
        if len(COMPONENTS) < 3:
            self.skipTest("needs both back ends")
        page = (ROOT / "docs/cpp.md").read_text()
        cmake = re.findall(r"^```cmake\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[0]
        code = "".join(re.findall(r"^```cpp\n(.*?)^```$", page, re.MULTILINE | re.DOTALL))
        include = re.compile(r"^#include .*\n", re.MULTILINE)
        project = self.folder / "project"
        project.mkdir()
        (project / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.16)\nproject(manual CXX)\n{cmake}")
        (project / "main.cpp").write_text(f"{''.join(include.findall(code))}int main() {{\n{include.sub('', code)}}}\n")
        expected = re.findall(r"std::cout .*// (.*)", code)
        self.assertGreater(len(expected), 5)
        self.assertEqual(self.call(self.build_installed(project) / "my_pass").splitlines(), expected)


if __name__ == "__main__":
    main()
