PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PEERS := $(subst .venv,.venv/peers,$(BIN))
SEEDS ?= 3
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: run test soak lint bench pictures

run: .venv/installed
	@$(BIN)/hairpin

# Tests start hundreds of processes, and each would otherwise compile its modules again.
unexport PYTHONDONTWRITEBYTECODE

# Idle maths threads would spin on the cores that the other tests need.
test soak: export OMP_NUM_THREADS = 1

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal

soak: .venv/installed-dev
	$(BIN)/pytest -m soak --numprocesses 2 --dist worksteal

pictures: .venv/installed-dev
	PYTHONPATH=benchmarks $(BIN)/python scripts/make_pictures.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev .venv/installed-peers
	$(BIN)/python benchmarks/run.py $(ONLY) --seeds $(SEEDS) --peer-python $(PEERS)/python $(if $(DATA),--data "$(DATA)")

# MushroomRL asks for pygame, which cannot lie beside pygame-ce, and works with either.
.venv/installed-peers: | .venv/installed
	$(PYTHON) -m venv .venv/peers
	$(PEERS)/python -m pip install --constraint constraints.txt mushroom-rl==1.10.1
	$(PEERS)/python -m pip uninstall --yes pygame
	$(PEERS)/python -m pip install --constraint constraints.txt highway-env==1.12.2 "gymnasium[box2d]"
	@touch $@

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Hairpin needs Python 3.11 or later. Try: make PYTHON=python3.12 run')"
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) ".[$*]"
	@touch $@
