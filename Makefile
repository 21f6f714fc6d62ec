# Needs only Python 3.11 or newer. Everything is installed into .venv, at the versions in uv.lock.
PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
READY := .venv/.ready

.PHONY: install demo test test-system test-slow lint bench

install: $(READY)

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --all-extras
	$(BIN)/python -m compileall -q mining
	touch $@

demo: $(READY)
	$(BIN)/headlines demo --out demo-results

test: $(READY)
	$(BIN)/pytest -q -m "not slow and not system" -n 2 --dist loadfile

test-system: $(READY)
	$(BIN)/pytest -q -m "system and not slow" -n 2 --dist loadfile

test-slow: $(READY)
	$(BIN)/pytest -q -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# CORPORA: CSV files with publish_date and headline_text columns. Made-up ones are used if there are none.
bench: $(READY)
	$(UV) sync --quiet --frozen --inexact --all-extras --group bench
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m tests.benchmarks.core $(CORPORA)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m tests.benchmarks.meaning $(CORPORA)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m tests.benchmarks.features $(CORPORA)
