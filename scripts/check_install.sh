#!/usr/bin/env bash
# For each Python named (default: python3, 3.15 or later): install the last commit outside the checkout.
# The wheel gets every check, and the git URL a smoke test.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
data=${ASSOCNET_DATA:-$root/../shared/data}
fixtures=$root/tests/fixtures
unset PYTHONPATH ASSOCNET_DB

check_demo() {
    assocnet demo >demo.out 2>demo.err || { cat demo.err; exit 1; }
    grep -F 'This study is simulated' demo.out
    diff /dev/null demo.err
    assocnet report
    assocnet init
    rm assocnet.toml
    assocnet query top_reactions --param word=work
    find "$XDG_CACHE_HOME" -name '*.nbi' | grep .
    assocnet build "$data"/usf/* --db usf.db
    assocnet norms cab --db usf.db | grep -F taxi
    assocnet bleach Doritos | grep -F cvcvcvc
    { assocnet profile --by gender 2>&1 || true; } | grep -F 'pip install ".[profiling]"'
}

check_stored_formats() {
    for file in "$fixtures"/*/*.db.xz "$fixtures"/*/cloze.sqlite.xz; do
        name=$(basename "$(dirname "$file")")-$(basename "$file" .xz)
        python -c 'import lzma, sys; sys.stdout.buffer.write(lzma.open(sys.argv[1]).read())' "$file" >"$name"
        if [[ $name == *.db ]]; then
            assocnet norms --db "$name" --format json | grep -F '"reaction"'
        else
            assocnet cloze results --store "$name" | grep -F people
        fi
    done
    assocnet neighbours doctor --db format_1-graph.db
    assocnet neighbours doctor --db format_3-graph.db
    python -c 'import pathlib, sqlite3, sys
sqlite3.connect("collection.sqlite").executescript(pathlib.Path(sys.argv[1]).read_text("utf-8"))' \
        "$fixtures/collection_1/store.sql"
    assocnet build collection.sqlite --only load --db collection.db
    assocnet norms cat --db collection.db | grep -F 'a, b'
}

# The commands in the READMEs of 0.1.0 and 0.2.0. `check_demo` runs `demo`.
check_released_commands() {
    python -c 'from assocnet.simulated import simulate
from assocnet.simulated.survey import simulate_survey
simulate().to_csv("answers.csv", index=False)
simulate_survey().to_csv("city.csv", index=False)'
    mkdir survey
    mv city.csv survey
    (
        cd survey
        assocnet build city.csv --wide 'city=Q1_*' --attribute location
        assocnet themes --show summary --plot themes.pdf
        assocnet compare --by location --themes --plot location.pdf
        test -s themes.pdf -a -s location.pdf
    )
    assocnet inspect answers.csv
    assocnet build answers.csv
    assocnet norms work --where gender=female
    assocnet export supplement.xlsx
    assocnet compare --by gender
    assocnet neighbours doctor | grep -F hospital
    python "$root/scripts/check_pages.py" explore
    assocnet query 'MATCH (w:Word) RETURN w.text ORDER BY w.pagerank DESC LIMIT 5'
    python -c 'import assocnet
assert len(assocnet.build("answers.csv", db="study.db").where(gender="female", age=(18, 25)).norms("work"))'
}

check_ui() {
    python -c 'from assocnet.simulated.survey import simulate_survey
simulate_survey().to_csv("city.csv", index=False)'
    assocnet init city.csv --wide 'city=Q1_*' --attribute location
    assocnet build
    python "$root/scripts/check_pages.py" ui --no-browser
}

check_collection() {
    assocnet collect init --stimulus sea doctor
    grep -F '[collect]' assocnet.toml
    assocnet collect lists
    grep -F doctor lists.html
    python "$root/scripts/check_pages.py" collect serve --preview
}

check_smoke() {
    assocnet build "$fixtures/format_2/lists.csv" --only load
    assocnet norms sea | grep -F wave
}

install_package() {
    rm -rf env run
    tools/bin/uv venv --quiet --python "$1" env
    tools/bin/uv pip install --quiet --link-mode copy --python env/bin/python "$2"
    package=$(echo env/lib/*/site-packages/assocnet)
    test -f "$package/py.typed"
    # Nothing can be cached in the package, even by root, since each __pycache__ is a file.
    find "$package" -type d -exec touch {}/__pycache__ \;
}

# Run a check in an empty directory, and print its output only if it fails.
run_check() {
    mkdir -p "run/$1"
    # Bash ignores `set -e` inside a subshell on the left of `||`, so the status is tested separately.
    set +e
    (
        set -ex
        export PATH="$PWD/env/bin:$PATH" XDG_CACHE_HOME="$PWD/run/cache"
        cd "run/$1"
        "$1"
    ) >log 2>&1
    exit_status=$?
    set -e
    ((exit_status == 0)) || { cat log; exit 1; }
    echo "ok: $(env/bin/python --version), $1"
}

work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory"
unset PYTHONDONTWRITEBYTECODE # uv compiles no bytecode, so each command would compile the libraries again
python3 -m venv tools
tools/bin/pip install --quiet uv
git clone --quiet "$root" source
tools/bin/uv build --quiet --wheel --out-dir . source

for python in "${@:-python3}"; do
    install_package "$python" "$work_directory"/*.whl
    for check in check_demo check_stored_formats check_released_commands check_ui check_collection; do
        run_check "$check"
    done
    install_package "$python" "git+file://$root"
    run_check check_smoke
done
