name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # For the lab's Windows Python. The lab runs under sudo, which has a PATH of its own.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: sudo install "$(command -v micromamba)" /usr/local/bin/
      - run: make demo
      - run: .ci/run

  windows:
    runs-on: windows-2025
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.12"
      - run: uv sync --frozen
      - run: uv run --frozen w3bs-desktop doctor --json
      - run: uv run --frozen pytest tests/unit
      - run: uv run --frozen pytest tests/windows

  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.12"
      - run: uv sync --frozen
      - name: Import the macOS code with the real frameworks
        shell: uv run --frozen python {0}
        run: |
          import importlib, pkgutil

          for name in ("platforms.macos", "connectors.files.macos"):
              package = importlib.import_module(f"agentic_desktop.{name}")
              for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                  importlib.import_module(module.name)
      # With no terminal it makes and opens the application, and asks for no grant.
      - run: uv run --frozen w3bs-desktop setup --json
      - run: uv run --frozen w3bs-desktop doctor --json
      - run: uv run --frozen pytest tests/unit
      # The files connector, on a Mac's own disk.
      - run: uv run --frozen pytest tests/macos/test_connectors.py
