PYTHON ?= python3
BIN := .venv/bin
TOOLS := $(CURDIR)/.tools
export PATH := $(CURDIR)/$(BIN):$(PATH):$(TOOLS)/bin:$(TOOLS)/sbin:/usr/sbin

.PHONY: serve test lint check-constraints check-newest

serve: .venv/serve-installed
	@scripts/get-programs redis-server
	@exec $(BIN)/bipoco serve

test: lint
	@scripts/get-programs redis-server chromium firefox-esr openssl ps weed docker-compose mediamtx mosquitto ffmpeg
	$(BIN)/bipoco models pull
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy models store worker service cli
	$(BIN)/lint-imports

check-constraints: .venv/test-installed
	scripts/check-constraints

check-newest: .venv/test-installed
	scripts/check-newest

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Where there is an NVIDIA GPU, serving gets the CUDA libraries too.
.venv/serve-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".$$(nvidia-smi -L >/dev/null 2>&1 && echo '[cuda]')"
	@touch $@

.venv/test-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[train,dev]"
	@touch $@
