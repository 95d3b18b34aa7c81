//! Changing bytes at random seldom leaves JSON valid, so half the time one value is swapped for another.

use serde_json::{Value, json};

fn odd_value(random: &mut fastrand::Rng) -> Value {
    let odd = json!([
        null,
        true,
        0,
        -1,
        0.5,
        1e308,
        u32::MAX,
        u64::MAX,
        i64::MIN,
        i64::MAX,
        "",
        " ",
        "/",
        "\u{0}",
        "é中😀",
        "ffffffffffff",
        "global",
        [],
        {},
        [null],
        [[]],
        [{}]
    ]);
    odd[random.usize(..22)].clone()
}

fn some_part<'a>(value: &'a mut Value, random: &mut fastrand::Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
    if count == 0 || random.u8(..8) == 0 {
        return value;
    }
    let at = random.usize(..count);
    let part = match value {
        Value::Object(fields) => fields.values_mut().nth(at).unwrap(),
        list => &mut list[at],
    };
    some_part(part, random)
}

fn swap_value(input: &[u8], random: &mut fastrand::Rng) -> Option<String> {
    let mut lines: Vec<String> = str::from_utf8(input).ok()?.split('\n').map(str::to_owned).collect();
    let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
    // An event stream has `data: ` in front.
    let read = |line: &str| line.find('{').and_then(|start| Some((start, line[start..].parse::<Value>().ok()?)));
    let (start, mut value) = read(&lines[at])?;
    let new = if random.bool() { odd_value(random) } else { some_part(&mut read(&lines[other])?.1, random).take() };
    *some_part(&mut value, random) = new;
    lines[at].replace_range(start.., &value.to_string());
    Some(lines.join("\n"))
}

fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match swap_value(&data[..size], &mut random).filter(|text| text.len() <= max_size && random.bool()) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
