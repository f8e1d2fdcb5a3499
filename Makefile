PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: run test lint bench

run: .venv/installed
	@$(BIN)/hairpin

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

TRACK ?= Lakeside
bench: .venv/installed-bench
	$(BIN)/python benchmarks/training.py "$(TRACK)"
	$(BIN)/python benchmarks/camera.py "$(TRACK)"
	$(BIN)/python benchmarks/app.py "$(TRACK)"
	$(BIN)/python benchmarks/grid.py $(if $(MUSHROOM_PYTHON),--mushroom-python "$(MUSHROOM_PYTHON)")

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Hairpin needs Python 3.11 or later. Try: make PYTHON=python3.12 run')"
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) ".[$*]"
	@touch $@
