PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FLOORS ?= .venv-floors
OPTIONS = $(if $(N),-n $(N)) $(ARGS)

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null

# Installs $(2) into the environment $(1). One that it has begun and cannot finish, it removes.
define install
set -e; \
if ! { $(1)/bin/python $(NEW_ENOUGH) && test -x $(1)/bin/pip; }; then \
	$(PYTHON) $(NEW_ENOUGH) || { \
		found=$$($(PYTHON) --version 2>&1) || found="not installed"; \
		echo "dicenight needs Python 3.11 or newer, and $(PYTHON) is $$found." >&2; \
		echo "Name another, as in: make run PYTHON=python3.12" >&2; exit 1; }; \
	test -f $(1)/pyvenv.cfg || test -z "$$(ls -A $(1) 2>/dev/null)" || { \
		echo "$(1) is no virtual environment, and is left as it is." >&2; exit 1; }; \
	trap 'rm -rf $(1)' EXIT; trap 'exit 130' INT TERM; \
	$(PYTHON) -m venv --clear $(1) >&2; \
fi; \
echo "Installing into $(1); this happens once." >&2; \
$(1)/bin/pip install --prefer-binary --quiet --disable-pip-version-check $(2) >&2; \
trap - EXIT
endef

.DEFAULT_GOAL := help
.PHONY: help run sweep compare optimise optimize serve equilibrium sensitivity plan findings calibrate bench test floors

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile
	@echo '  Each job takes SCENARIO=path, N=replications and ARGS="--set ..."'

run: $(VENV)/installed ## What does one fast roller gain over a Bunco night?
	@$(BIN)/dicenight run "$(or $(SCENARIO),scenarios/fast-roller.yaml)" $(OPTIONS)

sweep: $(VENV)/installed ## How does that change with speed and the bell rule?
	@$(BIN)/dicenight sweep "$(or $(SCENARIO),scenarios/speed-sweep.yaml)" $(OPTIONS)

compare: $(VENV)/installed ## Which rolling strategy is best?
	@$(BIN)/dicenight compare "$(or $(SCENARIO),scenarios/strategies.yaml)" $(OPTIONS)

optimise: $(VENV)/installed ## What is the best pace of all, at each table and lead?
	@$(BIN)/dicenight optimise "$(or $(SCENARIO),scenarios/best-pace.yaml)" $(OPTIONS)

optimize: optimise

serve: $(VENV)/installed-web ## Open the workbench: change a night, and watch the answer follow
	@$(BIN)/dicenight serve $(if $(SCENARIO),"$(SCENARIO)") $(ARGS)

equilibrium: $(VENV)/installed ## What happens when everybody may choose her strategy?
	@$(BIN)/dicenight equilibrium "$(or $(SCENARIO),scenarios/stable-strategy.yaml)" $(OPTIONS)

sensitivity: $(VENV)/installed ## Does the gain from speed survive other assumptions?
	@$(BIN)/dicenight sensitivity "$(or $(SCENARIO),scenarios/assumptions.yaml)" $(OPTIONS)

plan: $(VENV)/installed ## How many sets fit before half past nine?
	@$(BIN)/dicenight plan "$(or $(SCENARIO),scenarios/evening.yaml)" $(OPTIONS)

findings: $(VENV)/installed ## Regenerate the study in results/findings
	$(BIN)/python -m findings $(ARGS)

calibrate: $(VENV)/installed ## Check the statistics against known truth
	$(BIN)/python -m benchmarks.calibrate $(ARGS)

bench: $(VENV)/installed-dev ## Measure speed and memory
	$(BIN)/python -m benchmarks $(ARGS)

test: $(VENV)/installed-dev ## Run ruff, mypy and pytest
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

floors: ## Run the tests on the lowest versions that pyproject.toml allows
	@$(call install,$(FLOORS),uv)
	$(FLOORS)/bin/uv pip compile --quiet --python $(FLOORS)/bin/python --upgrade --only-binary :all: \
		--resolution lowest-direct --extra cluster --extra web pyproject.toml -o $(FLOORS)/floors.txt
	$(FLOORS)/bin/uv pip install --quiet --python $(FLOORS)/bin/python \
		--constraint $(FLOORS)/floors.txt --editable ".[dev]"
	$(FLOORS)/bin/pytest -n auto --dist worksteal $(ARGS)

$(VENV)/installed: pyproject.toml
	@$(call install,$(VENV),--editable .)
	@touch $@

$(VENV)/installed-web: $(VENV)/installed
	@$(call install,$(VENV),--editable ".[web]")
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --prefer-binary --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@
