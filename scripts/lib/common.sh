# shellcheck shell=bash
# Sourced from the project's root.
# Gives a scratch folder, $work, and calls the script's `clean_up` on exit.

work=$(mktemp -d)
# Containers and private PostgreSQL servers run as other users.
chmod 755 "$work"
clean_up() { :; }
trap 'clean_up || true; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# Matches the line of a console message that names one of the demo's operators.
# shellcheck disable=SC2034
DEMO_ALERT='· (Port Ellery Metro|Westmere Rail|Tansy Valley Buses)'

say() { echo "--> $*"; }
has() { command -v "$1" >/dev/null; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 0
}

apt_install() {
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# await WHAT COMMAND...: retries until the command succeeds.
await() {
    local what=$1 deadline=$((SECONDS + ${PATIENCE:-180}))
    shift
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || fail "never saw that $what"
        sleep 0.5
    done
    say "$what"
}

free_port() {
    perl -MIO::Socket::INET -e \
        'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport'
}

# Prints the path of $LINEWATCH_BINARY, or else of a fresh debug build.
debug_binary() {
    [[ -n ${LINEWATCH_BINARY:-} ]] || cargo build --locked --quiet || return
    realpath "${LINEWATCH_BINARY:-${CARGO_TARGET_DIR:-target}/debug/linewatch}"
}

# unpack_packages FOLDER: packages the workspace, and unpacks each crate as FOLDER/NAME.
# The libraries are in no registry, so a Cargo configuration in FOLDER says where they are.
unpack_packages() {
    local folder=$1 archive name
    cargo package --locked --workspace --no-verify --allow-dirty --target-dir "$work/packed"
    mkdir -p "$folder/.cargo"
    echo '[patch.crates-io]' >"$folder/.cargo/config.toml"
    for archive in "$work"/packed/package/*.crate; do
        name=$(basename "$archive" | sed -E 's/-[0-9]+\..*//')
        mkdir "$folder/$name"
        tar -C "$folder/$name" --strip-components 1 -xzf "$archive"
        if [[ $name != linewatch ]]; then
            echo "$name.path = \"$folder/$name\"" >>"$folder/.cargo/config.toml"
        fi
    done
    # Records the patches in the lock file, and keeps every other version as it is.
    (cd "$folder/linewatch" && cargo update --workspace)
}

# write_feed FILE HEADER...: a GTFS-Realtime feed, in JSON, with one alert on a route of its own for
# each header.
write_feed() {
    local file=$1 entities='' id=0 header
    shift
    for header; do
        id=$((id + 1))
        entities+="${entities:+,}{\"id\": \"$id\", \"alert\": {\"effect\": \"NO_SERVICE\",
            \"informed_entity\": [{\"route_id\": \"R$id\"}],
            \"header_text\": {\"translation\": [{\"text\": \"$header\"}]}}}"
    done
    echo "{\"header\": {\"gtfs_realtime_version\": \"2.0\"}, \"entity\": [$entities]}" >"$file.new"
    chmod 644 "$file.new"
    mv "$file.new" "$file"
}

# write_config FILE LISTEN FEED_ADDRESS: one operator, told to the console.
write_config() {
    cat >"$1" <<TOML
server = { listen = "$2" }
operators = [{ id = "metro", url = "http://$3/", interval = "1s" }]
destinations = [{ id = "console", kind = "console" }]
subscriptions = [{ destination = "console", operator = "metro" }]
TOML
    chmod 644 "$1"
}
