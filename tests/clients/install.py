"""Install the makers' clients at the versions that the tests were written for, below $TEST_TOOLS or .tools."""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "scripts"))

import tools
from makers import MAKERS, PACKAGES


def main():
    requirements = [f"{maker.package}@{maker.version}" for maker in MAKERS.values()]
    stamp = PACKAGES / "installed-requirements.txt"
    node = tools.install("node")
    if stamp.exists() and stamp.read_text().split() == requirements:
        return
    print(f"Installing {' '.join(requirements)} into {PACKAGES.parent} ...", flush=True)
    flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--prefix", PACKAGES.parent]
    env = os.environ | {"PATH": f"{node}{os.pathsep}{os.environ['PATH']}"}
    tools.run([node / "npm", "install", *flags, *requirements], env)
    stamp.write_text("\n".join(requirements))


if __name__ == "__main__":
    if sys.platform == "linux":  # Elsewhere there are no namespaces, and the tests skip.
        main()
