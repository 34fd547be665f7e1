#!/usr/bin/env python3
"""Install the real programs that the slow tier runs, each into a folder of its own below $TEST_TOOLS or .tools.

With no arguments it installs all that the tests need. It needs micromamba.
"""

import os
import shutil
import subprocess
import sys

from environment import TOOLS, programs

FROM_CONDA = {
    "newest-git": ["git"],
    "oldest-git": ["git=2.26"],
    "node": ["nodejs=26"],
    "go": ["go-nocgo=1.26"],
    "actionlint": ["actionlint=1.7", "shellcheck"],
    "python3.10": ["python=3.10"],
    "python3.14": ["python=3.14"],
}
FROM_NPM = {
    "husky": ["husky@9.1.7"],
    "husky8": ["husky@8.0.3"],
    "jest": ["jest@30.5.2", "jest-junit@17.0.0"],
    "peers": ["backlog.md@1.52.0", "cc-safety-net@2.4.5"],
    "prettier": ["prettier@3.10.3"],
    "markdownlint": ["markdownlint-cli@0.50.1"],
}
FROM_PYPI = {
    "hcom": ["hcom==0.7.31"],
    "prek0.4": ["prek==0.4.14"],
    "prek0.5": ["prek==0.5.12"],
}
ONLY_FOR_THE_BENCHMARK = ("peers", "hcom")
REQUIREMENTS = FROM_CONDA | FROM_NPM | FROM_PYPI


def program_folder(name):
    if name in FROM_NPM:
        return TOOLS / name / "node_modules/.bin"
    return TOOLS / name / "bin"


def search_path(name):
    """The folders that must be on PATH to run a tool."""
    folders = [program_folder(name)]
    if name in FROM_NPM:
        folders.append(program_folder("node"))
    return os.pathsep.join(map(str, folders))


def stamp(name):
    return TOOLS / name / "installed-requirements.txt"


def is_installed(name):
    return stamp(name).exists() and stamp(name).read_text().split() == REQUIREMENTS[name]


def install(name):
    """Install a tool, unless it is there already. Returns the folder of its programs."""
    if is_installed(name):
        return program_folder(name)
    folder = TOOLS / name
    requirements = REQUIREMENTS[name]
    print(f"Installing {' '.join(requirements)} into {folder} ...", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    if name in FROM_CONDA:
        if not shutil.which("micromamba"):
            sys.exit(f"Installing {name} needs micromamba, which is not on PATH.")
        run(["micromamba", "create", "--yes", "--channel", "conda-forge", "--prefix", folder, *requirements])
    elif name in FROM_NPM:
        node = install("node")
        env = os.environ | {"PATH": f"{node}{os.pathsep}{os.environ['PATH']}"}
        run([node / "npm", "install", "--ignore-scripts", "--no-package-lock", "--prefix", folder, *requirements], env)
    else:
        run([sys.executable, "-m", "venv", "--without-pip", folder])
        run([sys.executable, "-m", "pip", "--python", programs(folder) / "python", "install", *requirements])
    stamp(name).write_text("\n".join(requirements))
    return program_folder(name)


def run(command, env=None):
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def main(names):
    for name in names:
        if name not in REQUIREMENTS:
            sys.exit(f"There is no tool called {name}. Choose from: {', '.join(REQUIREMENTS)}.")
    for name in names or [name for name in REQUIREMENTS if name not in ONLY_FOR_THE_BENCHMARK]:
        install(name)


if __name__ == "__main__":
    main(sys.argv[1:])
