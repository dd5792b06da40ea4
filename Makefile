.PHONY: help demo test run postgres

help:
	@echo 'make demo   Watch alerts flow from built-in feeds. Needs no key or account'
	@echo 'make test   Run the tests'
	@echo 'make run    Watch the real operators in config/linewatch.toml'
	@echo
	@echo 'Each one installs PostgreSQL first if it is missing.'

demo: postgres
	cargo run --locked -- demo

test: postgres
	cargo test --locked

# With a database elsewhere, the service needs no server here.
run: $(if $(DATABASE_URL),,postgres)
	cargo run --locked -- run --config config/linewatch.toml

postgres:
	@scripts/ensure-postgres
