"""Puts the program and its licences in the wheel, and tags the wheel for the program's platform."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CLONE = Path(__file__).resolve().parent.parent

# `make dist` checks the first against glibc 2.17. The second is static. Go 1.26 needs macOS 12.
RELEASE_TAGS = {
    "linux-amd64": "manylinux_2_17_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin-amd64": "macosx_12_0_x86_64",
    "darwin-arm64": "macosx_12_0_arm64",
    "windows-amd64": "win_amd64",
}


def build_here() -> tuple[Path, str]:
    """Build the program for this machine, and return it with its platform tag."""
    if not shutil.which("go"):
        raise RuntimeError("building cldkt needs Go 1.26 on the path; a wheel needs none")
    system, processor = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
    target = f"{system}-{processor}"
    if target == "linux-amd64" and shutil.which("make"):  # which looks for cuda.h
        subprocess.run(["make", "build"], cwd=CLONE, check=True)
    else:
        subprocess.run(["go", "build", "-o", "bin/", "./cmd/cldkt-gpu"], cwd=CLONE, check=True)
    program = CLONE / "bin" / ("cldkt-gpu.exe" if system == "windows" else "cldkt-gpu")
    if system == "darwin":  # where Python's own tag may claim both processors, and older systems
        return program, RELEASE_TAGS[target]
    return program, sysconfig.get_platform().replace("-", "_").replace(".", "_")


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel":
            raise RuntimeError("cldkt has no source distribution: build a wheel in a clone")
        notices = {name: CLONE / name for name in ("LICENSE", "NOTICE.md")}
        notices["NOTICE-demo.md"] = CLONE / "data/demo/NOTICE.md"
        if stage := os.environ.get("CLDKT_DIST_STAGE"):  # the content of an archive of `make dist`
            (program,) = Path(stage).glob("cldkt-gpu*")
            platform = RELEASE_TAGS[os.environ["CLDKT_DIST_TARGET"]]
            notices["LICENSES-libraries.txt"] = Path(stage, "LICENSES-libraries.txt")
        else:
            program, platform = build_here()

        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["extra_metadata"] = {str(path): name for name, path in notices.items()}
        if version == "editable":
            folder = Path(self.root, "src/cldkt/bin")
            folder.mkdir(exist_ok=True)
            shutil.copy(program, folder)
        else:
            build_data["force_include"][str(program)] = f"cldkt/bin/{program.name}"
