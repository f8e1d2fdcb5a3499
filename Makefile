PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: run test soak lint bench pictures

run: .venv/installed
	@$(BIN)/hairpin

# Tests start hundreds of processes, and each would otherwise compile its modules again.
unexport PYTHONDONTWRITEBYTECODE

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal

soak: .venv/installed-dev
	$(BIN)/pytest -m soak

pictures: .venv/installed-dev
	PYTHONPATH=benchmarks $(BIN)/python scripts/make_pictures.py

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
	$(BIN)/python benchmarks/game.py "$(TRACK)"
	$(BIN)/python benchmarks/gymnasium_envs.py "$(TRACK)" $(if $(PEER_PYTHON),--peer-python "$(PEER_PYTHON)")
	$(BIN)/python benchmarks/sweeps.py
	$(BIN)/python benchmarks/grid.py $(if $(MUSHROOM_PYTHON),--mushroom-python "$(MUSHROOM_PYTHON)")

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Hairpin needs Python 3.11 or later. Try: make PYTHON=python3.12 run')"
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) ".[$*]"
	@touch $@
