name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      ASSOCNET_TESTS_STRICT: "1" # fail instead of skipping where Neo4j, the browser or another program is missing
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
      - name: Install OpenSSL for the embedded engine
        if: runner.os == 'macOS'
        run: brew install openssl@3

      - name: Install without extras or a compiler
        run: python -m pip install --only-binary ":all:" .
      - name: Run the demo outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          assocnet demo
          assocnet report
          assocnet bleach Doritos

      - name: Install the programs that the tests need
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes docker-compose fonts-noto-cjk fonts-noto-core mythes-ru nginx-light
      - name: Lint and run all tests
        if: runner.os == 'Linux'
        run: make test test-slow test-extras

      - name: Install the test dependencies
        if: runner.os != 'Linux'
        run: python -m pip install --editable ".[dev]"
      # Omitted: tests/graph and tests/pipeline use POSIX signals, resource limits and file modes; tests/web and the
      # cloze tests drive a browser; the association types read a Debian thesaurus.
      - name: Run the portable tests, on both engines
        if: runner.os != 'Linux'
        run: >-
          pytest
          tests/analytics
          tests/api
          tests/cli
          tests/config
          tests/core
          tests/loaders
          tests/output
          tests/queries
          tests/analyses
          tests/studies
          tests/end_to_end/test_format_1.py
          --ignore tests/analyses/test_association_types.py
          --ignore tests/studies/cloze
