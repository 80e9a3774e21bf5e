//! Splits text into words and folds them, so that a phrase matches however it is typed.
//!
//! The folded form is the lower-case words between single spaces. Letters and digits part where they touch, so
//! `CYP3A4` equals `cyp 3A4` and `simvastatin40mg` holds its name. Hyphens, slashes, full stops, quotes and emphasis
//! vanish. Other punctuation is a word of its own, so no name runs across a comma.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Letters,
    Number,
    Mark,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub shape: Shape,
    /// Its bytes in the text.
    pub span: Range<usize>,
    folded: Range<usize>,
}

#[derive(Debug)]
pub struct Words {
    folded: String,
    list: Vec<Word>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut folded = String::with_capacity(text.len() + text.len() / 4 + 2);
        let mut list = Vec::with_capacity(text.len() / 4 + 1);
        folded.push(' ');
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let (rest, start) = (&text[at..], folded.len());
            let (shape, length) = if first.is_alphabetic() {
                (Shape::Letters, fold_letters(rest, &mut folded))
            } else if first.is_ascii_digit() || starts_fraction(text, at) {
                (Shape::Number, fold_number(rest, &mut folded))
            } else if let Some(length) = filler_length(rest, first) {
                at += length;
                continue;
            } else {
                folded.push(first);
                (Shape::Mark, first.len_utf8())
            };
            list.push(Word { shape, span: at..at + length, folded: start..folded.len() });
            folded.push(' ');
            at += length;
        }
        Self { folded, list }
    }

    pub fn list(&self) -> &[Word] {
        &self.list
    }

    /// The folded word at `index`, or nothing past either end.
    pub fn get(&self, index: usize) -> &str {
        self.list.get(index).map_or("", |word| &self.folded[word.folded.clone()])
    }

    /// The bytes of the text that a non-empty run of words covers.
    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.list[words.start].span.start..self.list[words.end - 1].span.end
    }

    pub fn folded(&self) -> &str {
        &self.folded
    }

    pub fn into_folded(self) -> String {
        self.folded
    }

    /// The words inside a stretch of the folded text.
    pub fn within_folded(&self, stretch: Range<usize>) -> Range<usize> {
        let before = |offset| self.list.partition_point(|word| word.folded.start < offset);
        before(stretch.start)..before(stretch.end)
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}')
}

fn fold_letters(text: &str, folded: &mut String) -> usize {
    let (mut length, mut lower_run) = (0, 0);
    for (at, c) in text.char_indices() {
        // An export that drops line breaks glues a heading or a sentence to the word before.
        if c.is_ascii_uppercase() && lower_run >= 5 {
            break;
        }
        match c {
            _ if c.is_ascii_alphabetic() => folded.push(c.to_ascii_lowercase()),
            'ﬀ' => folded.push_str("ff"),
            'ﬁ' => folded.push_str("fi"),
            'ﬂ' => folded.push_str("fl"),
            _ if c.is_alphabetic() => folded.extend(c.to_lowercase()),
            _ if is_invisible(c) => continue,
            _ => break,
        }
        lower_run = if c.is_lowercase() && !is_tall_man(&text[at..]) { lower_run + 1 } else { 0 };
        length = at + c.len_utf8();
    }
    length
}

/// Whether `text` is a small letter and then capitals that end a name, as in `predniSONE`, and not a glued heading.
fn is_tall_man(text: &str) -> bool {
    let mut rest = text.chars().skip(1).peekable();
    let capitals = std::iter::from_fn(|| rest.next_if(char::is_ascii_uppercase)).count();
    capitals >= 2 && rest.find(|c| !c.is_ascii_uppercase() && *c != ' ') != Some(':')
}

fn starts_fraction(text: &str, at: usize) -> bool {
    let bytes = text.as_bytes();
    bytes[at] == b'.' && bytes.get(at + 1).is_some_and(u8::is_ascii_digit) && (at == 0 || bytes[at - 1] == b' ')
}

fn fold_number(text: &str, folded: &mut String) -> usize {
    let bytes = text.as_bytes();
    let digits_from = |at: usize| bytes[at..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut length = digits_from(0);
    while bytes.get(length) == Some(&b',') && digits_from(length + 1) == 3 {
        length += 4;
    }
    if bytes.get(length) == Some(&b'.') && digits_from(length + 1) > 0 {
        length += 1 + digits_from(length + 1);
    }
    folded.extend(text[..length].chars().filter(|c| *c != ','));
    length
}

/// The length of the space, joining punctuation, HTML entity or terminal colour code that `text` starts with.
fn filler_length(text: &str, first: char) -> Option<usize> {
    if let Some(colour) = text.strip_prefix("\u{1b}[") {
        let digits = colour.bytes().take_while(|b| b.is_ascii_digit() || *b == b';').count();
        return Some(digits + 2 + usize::from(colour[digits..].starts_with('m')));
    }
    if first == '&' {
        let name = text.bytes().skip(1).take(7).take_while(|b| b.is_ascii_alphanumeric() || *b == b'#').count();
        return (name >= 2 && text.as_bytes().get(name + 1) == Some(&b';')).then_some(name + 2);
    }
    let joins = matches!(first, '-' | '/' | '.' | '*' | '_' | '\'' | '"' | '`' | '~' | '\\' | '®' | '™');
    let typographic = matches!(first, '\u{2010}'..='\u{2013}' | '\u{2018}'..='\u{201f}');
    (joins || typographic || first.is_whitespace() || first.is_control() || is_invisible(first))
        .then_some(first.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::Words;

    #[test]
    fn folds_what_people_type() {
        for (text, folded) in [
            ("CYP3A4/5", " cyp 3 a 4 5 "),
            ("simvastatin40mg, b.i.d.", " simvastatin 40 mg , b i d "),
            ("St John’s\nwort", " st john s wort "),
            ("ﬂuconazole warfa\u{ad}rin", " fluconazole warfarin "),
            ("1,000 mg .5 mg 0.25", " 1000 mg .5 mg 0.25 "),
            ("&quot;Zocor®&quot;", " zocor "),
            ("predniSONE 5", " prednisone 5 "),
            ("aspirinALLERGIES: none", " aspirin allergies : none "),
            ("aspirinStart", " aspirin start "),
            ("\u{1b}[1;31mwarfarin\u{1b}[0m", " warfarin "),
        ] {
            assert_eq!(Words::new(text).folded(), folded);
        }
    }
}
