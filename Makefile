PINNED := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(PINNED) || echo python3)
BIN := .venv/bin
# ONNX Runtime has wheels only for the pinned Python. On another, the encoder's tests skip.
ENCODER = $(if $(filter $(PINNED).%,$(shell $(BIN)/python -V)),encoder)
KERNELS := $(shell find hbbp -name '*.pyx' -o -name '*.pxd')

.PHONY: demo test lint manual check-figures fuzz sanitize peers

demo: .venv/built
	@$(BIN)/hbbp demo

test: .venv/tested-with
	$(BIN)/python -m pytest -q

lint: .venv/tested-with
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PATH="$(BIN):$$PATH" cython-lint $(KERNELS)
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

manual: .venv/tested-with
	$(BIN)/mkdocs build --strict

check-figures: export HBBP_DATA ?= build/data
check-figures: .venv/tested-with
	test -f "$$HBBP_DATA/clinc150/test.tsv" || $(BIN)/python benchmarks/clinc150.py "$$HBBP_DATA"
	$(BIN)/python benchmarks/headline.py

FUZZ_SECONDS ?= 60
fuzz: fuzz-loader fuzz-tokeniser fuzz-readers
fuzz-%: .venv/tested-with
	$(BIN)/pip install -q --group fuzz
	mkdir -p build/fuzz/$*
	$(BIN)/python tests/fuzz.py $* build/fuzz/$* -artifact_prefix=build/fuzz/$*- \
		-max_total_time=$(FUZZ_SECONDS) -timeout=20

# The tests, on a copy built with bounds checks, AddressSanitizer and UBSan. Needs Linux and gcc.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize: .venv/tested-with
	rm -rf build/sanitize
	HBBP_CHECKED=1 CC=gcc CFLAGS="$(SANITIZERS) -g" $(BIN)/python setup.py -q \
		build --build-base build/sanitize --build-lib build/sanitize/lib
	cd build/sanitize/lib && PYTHONPATH="$$PWD" PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		"$(CURDIR)/$(BIN)/python" -m pytest -q --capture=sys -m "not unsanitized" "$(CURDIR)/tests"

# For the benchmarks. Each gets a folder: two are both named fasttext, and one needs an old tokenizers.
# They are compiled at -O3, as hbbp is: some Pythons would use -O2, which slows fastText.
# pip's cache would give back a wheel that was built with other flags.
peers: export CXXFLAGS := -O3 -DNDEBUG
peers: .venv/tested-with
	$(BIN)/pip install -q -U --no-deps --no-cache-dir --target .venv/peers/fasttext fasttext==0.9.3
	$(BIN)/pip install -q -U --no-deps --no-cache-dir --target .venv/peers/fasttext-turbo fasttext-turbo==0.1.0
	$(BIN)/pip install -q -U --no-deps --target .venv/peers/microresolve microresolve==0.2.2
	$(BIN)/pip install -q -U --no-deps --target .venv/peers/wordllama wordllama==0.4.0.post1
	$(BIN)/pip install -q -U --target .venv/peers/wordllama \
		"pydantic>=2" requests safetensors "tokenizers<1" toml
	touch .venv/peers/installed

.venv/peers/installed:
	$(MAKE) peers

# make bench-paper, bench-accuracy, bench-speed, ...: one for each script in benchmarks/
bench-accuracy bench-speed: .venv/peers/installed
bench-%: .venv/tested-with
	$(BIN)/python benchmarks/$*.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml setup.py $(KERNELS) | $(BIN)/pip
	@echo "Building hbbp into .venv; this takes a minute or two."
	$(BIN)/pip install -q -e .
	@touch $@

# pip compiles on every install, so this one does the work of .venv/built too.
.venv/tested-with: pyproject.toml setup.py $(KERNELS) | $(BIN)/pip
	$(BIN)/pip install -q -e ".[parquet,report$(ENCODER:%=,%)]" --group dev
	@touch .venv/built $@
