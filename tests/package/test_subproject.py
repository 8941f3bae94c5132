"""Projects that build tc-rewrite as a part of themselves."""

import os
from pathlib import Path
from unittest import mock

from package_case import BUILD, COMPONENTS, HERE, LAUNCHER, PackageCase
from tool_case import ROOT, main


class SubprojectCase(PackageCase):
    def build_parent(self, source: Path, binary: Path, *options: str) -> Path:
        """`source` and `binary` are where tc-rewrite will be."""
        if LAUNCHER != "ccache" or not os.environ.get("CMAKE_GENERATOR", "Ninja").startswith("Ninja"):
            self.skipTest("needs a build with Ninja and ccache, or it would compile everything again")
        view, log = self.folder / "view", self.folder / "ccache.log"
        launcher = f"-DCMAKE_CXX_COMPILER_LAUNCHER={HERE / 'same_paths.sh'};{source};{binary};{view};ccache"
        self.configure(HERE / "parent", "-GNinja", launcher, *options)
        (view / "build").mkdir(parents=True)
        for entry in source.iterdir():
            if entry.name != "build":
                (view / entry.name).symlink_to(entry)
        for entry in binary.iterdir():
            (view / "build" / entry.name).symlink_to(entry)
        with mock.patch.dict(os.environ, CCACHE_STATSLOG=str(log)):
            build = self.build()
        compiled = [record for record in log.read_text().split("# ") if record.startswith("../")]
        print(f"ccache had {sum('_cache_hit' in record for record in compiled)} of {len(compiled)} objects")
        return build


class AddSubdirectory(SubprojectCase):
    def test_the_core_alone(self) -> None:
        options = (f"-DTC_FOLDER={ROOT}", "-DTC_WITH_LLVM=OFF", "-DTC_WITH_CUDA=OFF")
        build = self.build_parent(ROOT, self.folder / "build/tc-rewrite", *options)
        self.run_consumers(build, ["core"])

        prefix = self.install(build)
        self.assertIn("cpu: FALSE", self.find_package(prefix, "REQUIRED COMPONENTS core OPTIONAL_COMPONENTS cpu"))
        for name in ("cpu", "cuda"):
            refusal = self.find_package(prefix, f"REQUIRED COMPONENTS {name}", fails=True)
            self.assertIn(f"no component '{name}': it was built without the {name.upper()} back end", refusal)

    def test_an_empty_build_type_stays_empty(self) -> None:
        self.configure(HERE / "parent", f"-DTC_FOLDER={ROOT}", "-DCMAKE_BUILD_TYPE=")
        self.assertIn("\nCMAKE_BUILD_TYPE:STRING=\n", (self.folder / "build/CMakeCache.txt").read_text())


class FetchContent(SubprojectCase):
    def snapshot(self) -> Path:
        """A repository of the files as they are now, whether or not they are committed, or in a checkout at all."""
        repository = self.folder / "snapshot.git"
        git = ("git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-C", str(ROOT))
        self.call("git", "init", "--bare", "--initial-branch=main", repository)
        if BUILD.is_relative_to(ROOT):
            (repository / "info").mkdir(exist_ok=True)
            (repository / "info/exclude").write_text(f"/{BUILD.relative_to(ROOT)}/\n")
        self.call(*git, "add", "--all")
        self.call(*git, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Snapshot")
        return repository

    def test_all_libraries(self) -> None:
        self.needs("git")
        self.enterContext(mock.patch.dict(os.environ, GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1"))
        fetched = self.folder / "build/_deps"
        options = (f"-DTC_WITH_LLVM={'cpu' in COMPONENTS}", f"-DTC_WITH_CUDA={'cuda' in COMPONENTS}")
        url = f"-DTC_URL={self.snapshot().as_uri()}"
        build = self.build_parent(fetched / "tc-rewrite-src", fetched / "tc-rewrite-build", url, *options)
        self.run_consumers(build, COMPONENTS)


if __name__ == "__main__":
    main()
