//! Passes over the words at which no rule can find anything. Those are nine in ten, and asking each rule about each
//! of them would be a fifth of an import's work.

use std::cell::RefCell;

use super::bytes::{first, is_word_byte};
use super::{FIRST_LEADING_BYTE, commands, named, shapes, urls};

/// So many bytes are cut into words at a time, with a bit for each.
const BLOCK: usize = u64::BITS as usize;
const SLOT_BITS: u32 = 12;

thread_local! {
    /// Short words that no rule knows, each as one number in the slot of its hash. Most words come again and again.
    static UNKNOWN_WORDS: RefCell<Vec<u128>> = RefCell::new(vec![0; 1 << SLOT_BITS]);
}

static IS_IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = is_word_byte(byte as u8) || byte as u8 >= FIRST_LEADING_BYTE;
        byte += 1;
    }
    table
};

/// The first offset from `at` at which the rules must be asked, or the text's end.
pub fn skip(text: &[u8], mut at: usize) -> usize {
    UNKNOWN_WORDS.with_borrow_mut(|unknown| {
        while at < text.len() {
            let mut block = [b' '; BLOCK + size_of::<u128>()];
            let bytes = first(&text[at..], block.len());
            block[..bytes.len()].copy_from_slice(bytes);
            let add = |bits, &byte| bits << 1 | u64::from(IS_IN_WORD[usize::from(byte)]);
            let mut words = block[..BLOCK].iter().rfold(0_u64, add);
            loop {
                let start = words.trailing_zeros() as usize;
                let length = words.unbounded_shr(start as u32).trailing_ones() as usize;
                if start + length == BLOCK && start > 0 {
                    at += start;
                    break;
                }
                if length >= shapes::LEAST_WORD_BYTES
                    || is_telling_sign(block[start + length])
                    || text[..at + start].ends_with(b"@")
                    || is_known(&block[start..], length, unknown)
                {
                    return at + start;
                }
                words &= u64::MAX << (start + length);
            }
        }
        text.len()
    })
}

/// Any word that ends in one of these may begin a password, a token or an address.
fn is_telling_sign(byte: u8) -> bool {
    b"!@#$%^&*~:+/".iter().fold(false, |found, &sign| found | (sign == byte))
}

/// Whether a rule knows the word with which `bytes` begin.
fn is_known(bytes: &[u8], length: usize, unknown: &mut [u128]) -> bool {
    let number = u128::from_le_bytes(*bytes.first_chunk().expect("a block has room after its last word"));
    let number = number & ((1 << (8 * length)) - 1);
    let hash = (number as u64 ^ (number >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let slot = &mut unknown[(hash >> (u64::BITS - SLOT_BITS)) as usize];
    if *slot != number {
        let word = &bytes[..length];
        if !word.is_ascii()
            || [commands::knows, shapes::knows, urls::knows, named::knows].iter().any(|knows| knows(word))
        {
            return true;
        }
        *slot = number;
    }
    false
}
