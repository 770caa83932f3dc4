PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=worksteal -rfEs

.PHONY: play test quick lint benchmark prices

play: .venv/installed
	$(BIN)/swarm-lab play $(FLAGS)

test: lint .venv/browser .venv/other-browsers
	$(BIN)/swarm-lab build --out dist
	$(PYTEST) --durations=5

quick: .venv/installed-for-tests
	$(PYTEST) --quiet --ignore=tests/browser -m "not slow"

lint: .venv/installed-for-tests node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npx --no-install biome lint --error-on-warnings

benchmark: .venv/browser
	$(BIN)/python -m benchmarks $(FLAGS)

prices: .venv/installed-for-tests
	$(BIN)/pip install --quiet --upgrade genai-prices
	$(BIN)/python -m scripts.prices

.venv/installed: pyproject.toml
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 15) and 'Swarm Lab needs Python 3.15 or newer: try make PYTHON=python3.15')"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: .venv/installed
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@

# The tests use the Chromium on the PATH if there is one, and otherwise Playwright's own.
.venv/browser: .venv/installed-for-tests
	command -v chromium >/dev/null || $(BIN)/playwright install --with-deps chromium \
		|| (apt-get update -qq && apt-get install -y -qq chromium)
	touch $@

.venv/other-browsers: .venv/installed-for-tests tests/browser/install.sh
	tests/browser/install.sh
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
