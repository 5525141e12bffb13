// Built natively and as Wasm. At each SHOW, both debuggers print the expressions after it.
#![allow(dead_code)]
use std::hint::black_box;
use std::rc::Rc;

#[no_mangle]
#[inline(never)]
pub extern "C" fn stop(value: u32) {
    black_box(value);
}

#[derive(Clone, Copy)]
struct Point { x: i32, y: i32 }
struct Metres(f64);
#[derive(Clone, Copy)]
enum Colour { Red, Green = 5 }
enum Shape { Empty, Circle(f32), Line { from: Point, to: Point } }
enum Niche { Flag(bool), First, Second }
static LIMIT: u64 = 1 << 40;

#[inline(always)]
fn scaled(point: Point, factor: i32) -> i32 {
    let product = point.x * factor;
    stop(1); // SHOW point; factor; product
    product + point.y
}

#[inline(never)]
fn scalars(small: i32, large: u64, real: f64) -> u64 {
    let byte = small as u8 + 190;
    let negative = -small as i8;
    let huge = (large as u128) << 70;
    let truth = small > 3;
    stop(2); // SHOW small; large; real; byte; negative; huge; truth; small * 2 + 1; real as i32
    let small = small as i64 * -1000;
    stop(3); // SHOW small
    let mut total = 0;
    for index in 0..black_box(3) {
        total += scaled(Point { x: index, y: -index }, index + 2);
        stop(4); // SHOW index; total
    }
    large ^ (byte as u64) ^ (negative as u64) ^ (huge >> 80) as u64 ^ (truth as u64) ^ (small as u64) ^ (total as u64) ^ (real as u64)
}

#[inline(never)]
fn aggregates(seed: i32) {
    let point = Point { x: seed, y: -2 };
    let shapes = [Shape::Empty, Shape::Circle(1.5), Shape::Line { from: point, to: point }];
    let (flag, second) = (Niche::Flag(true), Niche::Second);
    let (colour, length, pair) = (Colour::Green, Metres(2.5), (seed, 7u8));
    let (some, none): (Option<i32>, Option<i32>) = (Some(seed), None);
    let outcome: Result<u8, i64> = Err(-4);
    let reference = &point;
    black_box((&shapes, &flag, &second, &colour, &length, &pair, &some, &none, &outcome, &reference, &LIMIT));
    stop(5); // SHOW point; flag; second; colour; length; pair; pair.1; some; none; outcome
    stop(6); // SHOW *reference; reference.y; shapes[0]; shapes[1]; shapes[2]; values::LIMIT
}

#[inline(never)]
fn containers(seed: i32) {
    let name = String::from("ada");
    let text = "lovelace";
    let numbers = vec![seed, 2, 3];
    let names = vec![name.clone(), String::new()];
    let slice = &numbers[1..];
    let boxed = Box::new(Point { x: seed, y: 1 });
    let shared = Rc::new(name.clone());
    let again = shared.clone();
    let maybe = Some(name.clone());
    black_box((&name, &text, &numbers, &names, &slice, &boxed, &again, &maybe));
    stop(7); // SHOW name; text; numbers; names; slice[1]; *boxed; maybe
    stop(8); // LIBRARY
}

#[no_mangle]
pub extern "C" fn run() {
    let seed = black_box(10);
    black_box(scalars(seed, black_box(5_000_000_000), black_box(10.5)));
    aggregates(seed);
    containers(seed);
}

#[no_mangle]
pub extern "C" fn fail(code: u32) -> u32 {
    if code == 0 {
        panic!("a fixed message");
    }
    let missing: Result<u32, String> = Err(format!("code {code}"));
    missing.expect("no account")
}

fn main() {
    run();
}
