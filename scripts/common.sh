# shellcheck shell=bash
# What the other scripts share: installing tools, and running with a scratch home. Source it from the checkout's root.

TARGET=${CARGO_TARGET_DIR:-$PWD/target}
TOOLS=${TOOLS:-$TARGET/tools}
OLDEST_NODE=20

# need_packages NAME...: installs the Debian or Ubuntu packages that are missing.
need_packages() {
    local as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This script installs with apt-get, which is not here. Plain 'cargo test' needs only Rust and Git." >&2
        return 1
    fi
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "Installing what is missing of: $*" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=300 install -qq -y --no-install-recommends "$@" >/dev/null
}

# need_python FOLDER PACKAGE...: installs Python packages below $TOOLS, and puts them first on PATH.
need_python() {
    local folder=$TOOLS/$1
    shift
    if [ ! -x "$folder/bin/pip" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
        python3 -m venv --clear "$folder"
    fi
    "$folder/bin/pip" install -q --disable-pip-version-check "$@"
    PATH=$folder/bin:$PATH
}

# need_node: Debian 12 and Ubuntu 24.04 have Node 18, so a newer one is Node's own build, below $TOOLS.
need_node() {
    if command -v npm >/dev/null && [ "$(node -p 'parseInt(process.versions.node)')" -ge $OLDEST_NODE ]; then
        return
    fi
    if [ ! -x "$TOOLS/node/bin/npm" ]; then
        need_python python nodeenv
        nodeenv --quiet --force --node=lts "$TOOLS/node"
    fi
    PATH=$TOOLS/node/bin:$PATH
}

# need_chromium: call it after the npm packages of tests/browser are installed.
# Ubuntu's Chromium is a snap, which cannot use a scratch home. There, Playwright fetches a build.
need_chromium() {
    local program
    if [ "$(sed -n 's/^ID=//p' /etc/os-release)" = debian ]; then
        need_packages chromium
        return
    fi
    mkdir -p "$TOOLS/chromium/bin"
    PATH=$TOOLS/chromium/bin:$PATH
    [ ! -x "$TOOLS/chromium/bin/chromium" ] || return 0
    program=$(
        cd tests/browser || exit
        export PLAYWRIGHT_BROWSERS_PATH=$TOOLS/chromium
        npx playwright-core install --with-deps --no-shell chromium >&2 &&
            node -p 'require("playwright-core").chromium.executablePath()'
    )
    ln -sf "$program" "$TOOLS/chromium/bin/chromium"
}

# need_conda FOLDER PACKAGE...: installs conda-forge packages below $TOOLS, and puts them last on PATH.
need_conda() {
    local folder=$TOOLS/$1
    shift
    if [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "micromamba is needed to install $*; see https://mamba.readthedocs.io" >&2
            return 1
        fi
        rm -rf "$folder"
        micromamba create -q -y -p "$folder" -c conda-forge "$@" >/dev/null
        echo "$*" >"$folder/installed"
    fi
    PATH=$PATH:$folder/bin
}

# need_test_programs: installs what the quick tests drive, all of which the slow tests may drive too.
need_test_programs() {
    need_packages git git-lfs tzdata util-linux zsh fish \
        systemd dbus-daemon python3-dbusmock libglib2.0-bin gnome-shell-common pulseaudio pulseaudio-utils \
        xvfb xauth openbox xterm xdotool x11-utils sway foot wtype fonts-dejavu-core
    need_node
    npm ci --silent --prefix tests/browser
    need_chromium
}

# in_scratch_home COMMAND...: no test may see the user's own settings, sessions or desktop.
in_scratch_home() {
    local home status=0
    home=$(mktemp -d)
    env -i HOME="$home" PATH="$PATH" LANG=C.UTF-8 CARGO_TARGET_DIR="$TARGET" \
        CARGO_HOME="${CARGO_HOME:-$HOME/.cargo}" RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" \
        ${RUSTUP_TOOLCHAIN:+"RUSTUP_TOOLCHAIN=$RUSTUP_TOOLCHAIN"} \
        ${CARGO_INCREMENTAL:+"CARGO_INCREMENTAL=$CARGO_INCREMENTAL"} "$@" || status=$?
    rm -rf "$home"
    return $status
}

# browser_tests chromium|firefox: the page's tests, one file at a time.
browser_tests() {
    in_scratch_home env OFFICE_RECORDER_BIN="$TARGET/debug/office-recorder" BROWSER="$1" \
        node --test --test-concurrency=1 tests/browser/*.test.js
}
