// SPDX-License-Identifier: GPL-2.0-only
use std::time::Instant;

#[inline(always)]
fn stir(mut state: u64) -> u64 {
    let mut left = 100_000;
    while left > 0 {
        state = (state ^ state >> 7) * 31 % 1_000_003 + left; // hot
        left -= 1;
    }
    state
}

#[inline(never)]
fn serve() -> u64 {
    let (start, mut state) = (Instant::now(), 1);
    while start.elapsed().as_secs() < 1 {
        state = stir(state);
    }
    state
}

fn main() {
    println!("{}", serve());
}
