.PHONY: help demo test test-core run postgres dist faults simulate fuzz bench stand-in-images
.PHONY: try-compose try-compose-quick try-kubernetes try-supervisors try-install try-clean-container
.PHONY: try-bare-debian

help:
	@echo 'make demo   Watch alerts flow from built-in feeds. Needs no key or account'
	@echo 'make test   Run the tests'
	@echo 'make run    Watch the real operators in config/linewatch.toml'
	@echo
	@echo 'Each one installs PostgreSQL first if it is missing.'
	@echo
	@echo 'make test-core             Run only the tests of core/, which need no database'
	@echo 'make dist                  Pack a fully optimised binary in target/dist'
	@echo 'make faults                Check what arrives under faults, an upgrade and a restore'
	@echo 'make simulate              Run the actors under faults, for 10,000 seeds or one SEED'
	@echo 'make fuzz                  Fuzz each parser for three minutes'
	@echo 'make bench                 Run the benchmarks'
	@echo 'make try-compose           Build the image and test the compose file'
	@echo 'make try-compose-quick     The same, with the debug binary'
	@echo 'make try-kubernetes        Apply the manifests to a throwaway API server'
	@echo 'make try-supervisors       Kill it under supervisord, and verify the systemd unit'
	@echo 'make try-install           Install it in three ways, and run each binary'
	@echo 'make try-bare-debian       Run the binary of make dist in a bare Debian container'
	@echo 'make try-clean-container   Run make demo and make test in a container with only Rust'
	@echo 'make stand-in-images       Make local base images, for a machine with no registry'

demo: postgres
	cargo run --locked -- demo

test: postgres
	cargo test --locked --workspace

test-core:
	cargo test --locked --package linewatch-core

# With a database elsewhere, the service needs no server here.
run: $(if $(DATABASE_URL),,postgres)
	cargo run --locked -- run --config config/linewatch.toml

postgres:
	@scripts/ensure-postgres

faults: postgres
	cargo build --locked
	scripts/build-released
	tests/faults/run

SEEDS ?= 10000
simulate:
	SEEDS=$(SEEDS) cargo test --locked --package linewatch-actors every_seed -- --nocapture

fuzz:
	fuzz/run

bench: postgres
	benches/run

dist stand-in-images try-compose try-kubernetes try-supervisors try-install try-clean-container:
	@scripts/$@

try-compose-quick:
	@scripts/try-compose --quick

try-bare-debian:
	@archive=$$(scripts/dist) && scripts/try-bare-debian "$$archive"
