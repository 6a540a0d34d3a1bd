//! That the scan is linear, by counting the bytes that the rules step over.

use std::cell::Cell;

thread_local! {
    pub static BYTES_READ: Cell<usize> = const { Cell::new(0) };
}

/// A rule that read to the end from every word would read four times as much of twice the text.
#[test]
fn twice_the_text_is_twice_the_work() {
    let pieces = "curl ~sk-a-~a_key=~key=\"~?key=~a://b:~eyJ-~echo a | ~token is ~cookie:~,password\n~password,~\
        a,password=“~(password) VALUES (~|密码|\n|-|\n~|a|password|\n~密码：~root\", \"~token=a1B2c3D4e5F6g7H8\n";
    for piece in pieces.split('~') {
        let [once, twice] = [8_000, 16_000].map(|length| {
            BYTES_READ.set(0);
            super::mask(&piece.repeat(length / piece.len()));
            BYTES_READ.get()
        });
        assert!(twice < once * 5 / 2, "{piece:?}: {once} bytes, then {twice}");
    }
}
