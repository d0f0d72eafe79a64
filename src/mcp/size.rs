//! How long a result is on its way to the model, and how to make a part of it shorter.

use serde_json::Value;

/// Its length as JSON from the most wasteful usual writer, which puts a space after `,` and `:` and escapes all but ASCII.
pub fn of(value: &Value) -> usize {
    match value {
        Value::String(text) => of_text(text),
        Value::Array(items) => 2 + items.iter().map(|item| of(item) + 2).sum::<usize>(),
        Value::Object(fields) => 2 + fields.iter().map(|(name, field)| of_text(name) + of(field) + 4).sum::<usize>(),
        scalar => scalar.to_string().len(),
    }
}

pub fn of_text(text: &str) -> usize {
    2 + text.chars().map(of_char).sum::<usize>()
}

fn of_char(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ' '..='~' => 1,
        _ => 6 * c.len_utf16(),
    }
}

/// The text, or about `limit` of its two ends.
pub fn without_middle(text: &str, limit: usize) -> String {
    if of_text(text) <= limit + 40 {
        return text.to_owned();
    }
    let bytes_that_fit = |chars: &mut dyn Iterator<Item = char>| -> usize {
        let mut size = 0;
        let fitting = chars.take_while(|c| {
            size += of_char(*c);
            size <= limit / 2
        });
        fitting.map(char::len_utf8).sum()
    };
    let (end, start) = (bytes_that_fit(&mut text.chars()), text.len() - bytes_that_fit(&mut text.chars().rev()));
    format!("{}\n[{} bytes are left out]\n{}", &text[..end], start - end, &text[start..])
}

/// Cuts the texts and lists inside a value until it fits, or until it would be of no use.
pub fn shortened(value: &Value, limit: usize) -> Value {
    const SHORTEST_TEXT: usize = 200;
    let (mut short, mut longest_text) = (value.clone(), limit);
    while of(&short) > limit && longest_text >= SHORTEST_TEXT {
        short = cut(value, longest_text);
        longest_text = longest_text * 2 / 3;
    }
    short
}

fn cut(value: &Value, longest_text: usize) -> Value {
    match value {
        Value::String(text) => without_middle(text, longest_text).into(),
        Value::Array(items) => {
            let kept = items.len().min(longest_text / 50);
            // Only a list of texts can take a remark and keep its type.
            let remark = items.get(kept).filter(|item| item.is_string());
            let remark = remark.map(|_| format!("[{} more are left out]", items.len() - kept).into());
            items[..kept].iter().map(|item| cut(item, longest_text)).chain(remark).collect()
        }
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), cut(field, longest_text))).collect(),
        scalar => scalar.clone(),
    }
}
