"""Builds the wheel, for pip and for make. It needs Go, a C compiler and Python's headers, and no other package.

python build_backend.py        builds the library and the extension in place
python build_backend.py DIR    leaves a wheel in that directory
"""

import base64
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PACKAGE = HERE / "skewless"
VERSION = json.loads((ROOT / "package.json").read_bytes())["version"]

METADATA = f"""\
Metadata-Version: 2.1
Name: skewless
Version: {VERSION}
Summary: One pipeline from raw request to prediction, with the same bits in Python, browsers, edge workers and Go.
License: Apache-2.0
Classifier: Typing :: Typed
Requires-Python: >=3.10
Requires-Dist: numpy>=1.22
"""
ENTRY_POINTS = "[console_scripts]\nskewless = skewless.__main__:main\n"


def build_library(directory: Path) -> None:
    # The module's toolchain is the one that has the vector kernels.
    toolchain = re.findall(r"^TOOLCHAIN := (\S+)", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)[0]
    settings = {"GOTOOLCHAIN": toolchain, "GOEXPERIMENT": "simd", "CGO_ENABLED": "1"}
    flags = ["-buildmode=c-shared", "-buildvcs=false", "-trimpath", "-ldflags=-s -w"]
    command = ["go", "build", *flags, "-o", str(directory / "libskewless.so"), "./python/library"]
    try:
        subprocess.run(command, cwd=ROOT, env=os.environ | settings, check=True)
    except FileNotFoundError:
        sys.exit("Building skewless from its source needs Go: https://go.dev/dl. Its wheel does not.")
    (directory / "libskewless.h").unlink(missing_ok=True)


def build_extension(directory: Path) -> None:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-O2", "-Wall", "-shared", "-fPIC", "-pthread", "-fvisibility=hidden", "-I", sysconfig.get_path("include")]
    linking = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else ["-ldl", "-s"]
    sources = sorted(map(str, (HERE / "bridge").glob("*.c")))
    subprocess.run([*compiler, *flags, *sources, *linking, "-o", str(directory / "_bridge.abi3.so")], check=True)


def package_files() -> dict[str, bytes]:
    sources = [path for path in sorted(PACKAGE.rglob("*")) if path.suffix in (".py", ".pyi", ".typed")]
    files = {path.relative_to(HERE).as_posix(): path.read_bytes() for path in sources}
    with tempfile.TemporaryDirectory() as scratch:
        build_library(Path(scratch))
        build_extension(Path(scratch))
        return files | {f"skewless/{path.name}": path.read_bytes() for path in sorted(Path(scratch).iterdir())}


def write_wheel(directory: str, files: dict[str, bytes]) -> str:
    tag = "cp310-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    info = f"skewless-{VERSION}.dist-info"
    files = files | {
        f"{info}/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{info}/METADATA": METADATA.encode(),
        f"{info}/entry_points.txt": ENTRY_POINTS.encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: skewless\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    record = "".join(f"{path},sha256={digest(contents)},{len(contents)}\n" for path, contents in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    name = f"skewless-{VERSION}-{tag}.whl"
    Path(directory).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(Path(directory, name), "w") as wheel:
        for path, contents in files.items():
            entry = zipfile.ZipInfo(path)  # it has no date, so the same source gives the same wheel
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return name


def digest(contents: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")


def build_in_place() -> None:
    build_library(PACKAGE)
    build_extension(PACKAGE)


# The hooks that pip calls.


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return write_wheel(wheel_directory, package_files())


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    build_in_place()
    return write_wheel(wheel_directory, {"skewless.pth": os.fsencode(HERE) + b"\n"})


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(Path(sys.argv[1], build_wheel(sys.argv[1])))
    else:
        build_in_place()
