PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench clean

run: .venv/has-plot
	@$(BIN)/bayesdec solve problems/vaccine.yaml

test: .venv/has-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# One group alone: make bench ONLY=search
bench: .venv/has-bench
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf .venv dist .mypy_cache .pytest_cache .ruff_cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra, so that a target installs only what it needs.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	$(BIN)/python -m compileall -q bayesdec_cli
	@touch $@
