#!/bin/bash
# Lints and tests the Windows build on Linux, under Wine.
#
# usage: scripts/windows.sh [setup | clippy | test [FILTER...]]   (default: all three)
# For Debian 12. Needs either rustup's x86_64-pc-windows-gnu target or micromamba, with which the standard library is
# built from source. The toolchain is kept in $TOOLCHAINS (default: target/toolchains).
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/common.sh

target=x86_64-pc-windows-gnu
tools=$(realpath -m "${TOOLCHAINS:-target/toolchains}")/windows
wine=/usr/lib/wine/wine64
wineserver=/usr/lib/wine/wineserver

build_std() {
    local libs=$tools/sysroot/lib/rustlib/$target/lib source=$tools/source/lib/rustlib/src/rust/library
    [ -e "$libs/rsend.o" ] && return
    mkdir -p "$libs"
    [ -d "$source" ] || micromamba create -q -y -p "$tools/source" -c conda-forge --no-deps "rust-src=$version"
    RUSTC_BOOTSTRAP=1 CARGO_INCREMENTAL=0 \
        RUSTFLAGS="-Zforce-unstable-if-unmarked -Cdebuginfo=0 -Cdebug-assertions=off --cap-lints=allow" \
        cargo build -q --manifest-path "$source/sysroot/Cargo.toml" --target $target \
        --features backtrace,panic-unwind --target-dir "$tools/build"
    cp "$tools/build/$target/debug/deps/"*.rlib "$libs/"
    for object in rsbegin rsend; do
        RUSTC_BOOTSTRAP=1 rustc --target $target --emit=obj -o "$libs/$object.o" "$source/rtstartup/$object.rs"
    done
    rm -r "$tools/build"
}

# Rust's standard library imports ProcessPrng from bcryptprimitives.dll, which Wine 8 lacks.
add_random_numbers() {
    local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -O1 -o "$library" -x c - -ladvapi32 <<'END'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) { return SystemFunction036(bytes, size); }
END
}

# Leaves in $tools/env the variables that make `cargo test --target x86_64-pc-windows-gnu` work.
setup() {
    need_packages gcc-mingw-w64-x86-64-win32 wine wine64 xvfb xauth openbox
    version=$(rustc -V | cut -d' ' -f2)
    [ "$(cat "$tools/version" 2>/dev/null)" = "$version" ] || rm -rf "$tools/sysroot" "$tools/source"
    mkdir -p "$tools"
    echo "$version" >"$tools/version"
    cat >"$tools/env" <<END
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$wine
export WINEPREFIX="$tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="
END
    if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$target" ]; then
        build_std
        echo "export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=\"--sysroot $tools/sysroot\"" >>"$tools/env"
    fi
    # shellcheck source=/dev/null
    . "$tools/env"
    [ -d "$WINEPREFIX" ] || { DISPLAY='' $wine wineboot -i && $wineserver -w; }
    add_random_numbers
}

# Runs tests with a desktop of their own. One at a time, because there is one foreground window.
run_tests() {
    cargo test --locked --all-features --target $target --lib --test it --no-run
    # shellcheck disable=SC2016 # The inner shell expands it.
    xvfb-run -a bash -c 'openbox & "$@"; status=$?; timeout 20 '$wineserver' -w; kill $!; exit $status' - \
        cargo test --locked --all-features --target $target "$1" -- --test-threads 1 "${@:2}"
}

# Wine has no Git and keeps no creation times, so these are the tests that need neither.
# It also takes 80 ms to start a program, which leaves out the comparison with a naive scan.
suite=(
    desktops:: platforms:: worklog:: masking:: setup:: answers::lists:: recording::settings:: web::guards:: trust::fuzz::
    every_protocol_revision there_is_one_daemon a_change_of_attributes a_copy_that_keeps eight_writers_lose_nothing five_hundred_kills
    no_command_is_lost forget_shows_first retention_deletes_old a_folder_keeps_its_inode
    --include-ignored --skip ::slow_ --skip the_creation_time_survives
)

setup
case ${1:-all} in
setup) ;;
clippy) cargo clippy --locked --all-features --target $target --all-targets -- -D warnings ;;
test)
    [ $# -gt 1 ] || run_tests --lib
    [ $# -gt 1 ] || set -- test "${suite[@]}"
    run_tests --test=it "${@:2}"
    ;;
all) scripts/windows.sh clippy && scripts/windows.sh test ;;
*) echo "usage: $0 [setup | clippy | test [FILTER...]]" >&2 && exit 2 ;;
esac
