PYTHON ?= python3
BIN := .venv/bin
TOOLS := $(CURDIR)/.tools
export PATH := $(CURDIR)/$(BIN):$(PATH):$(TOOLS)/bin:$(TOOLS)/sbin:/usr/sbin

.PHONY: serve test programs models lint check-constraints check-newest

serve: .venv/serve-installed
	@scripts/get-programs redis-server
	@exec $(BIN)/bipoco serve

# Many tests wait for a server or for real time, so two cores keep four of them going.
# Threads that spin while they wait would take time from the others.
# Tests start hundreds of processes, which would each compile the source if bytecode were off.
test: lint programs models
	PYTHONDONTWRITEBYTECODE= OMP_WAIT_POLICY=PASSIVE OPENBLAS_NUM_THREADS=1 \
		$(BIN)/pytest --numprocesses 4 --dist loadfile --no-loadscope-reorder

programs:
	@scripts/get-programs redis-server chromium firefox-esr openssl ps weed docker-compose mediamtx mosquitto ffmpeg

models: .venv/test-installed
	$(BIN)/bipoco models pull

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy models store worker service cli
	$(BIN)/lint-imports

check-constraints: .venv/test-installed
	scripts/check-constraints

check-newest: programs models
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
