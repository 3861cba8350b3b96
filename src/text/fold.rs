//! Removes the differences of spelling that a reader would not search by.

use unicode_normalization::UnicodeNormalization;

use super::words::is_invisible;

/// Longer words are cut here rather than dropped, so a whole digest still finds itself.
pub(crate) const MAX_TERM_BYTES: usize = 64;

pub(crate) fn fold(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    fold_into(word, &mut folded);
    folded
}

/// Appends a word or atom in lower case, without accents or the dots of an acronym.
pub(crate) fn fold_into(word: &str, out: &mut String) {
    let start = out.len();
    if word.bytes().all(|b| b.is_ascii() && b != b'.') {
        out.push_str(word);
        out[start..].make_ascii_lowercase();
    } else {
        for c in word.nfkd().flat_map(char::to_lowercase) {
            match c {
                '.' if !out[start..].ends_with(char::is_numeric) => {}
                '\u{300}'..='\u{36f}' => {}
                c if is_invisible(c) => {}
                'ß' => out.push_str("ss"),
                'æ' => out.push_str("ae"),
                'œ' => out.push_str("oe"),
                'ø' => out.push('o'),
                'ł' => out.push('l'),
                'đ' => out.push('d'),
                'ı' => out.push('i'),
                'ς' => out.push('σ'),
                '\u{2019}' => out.push('\''),
                c => out.push(c),
            }
        }
    }
    out.truncate(out.floor_char_boundary(start + MAX_TERM_BYTES));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_width_fold() {
        let cases = [
            ("Résumé", "resume"),
            ("GRÖßE", "grosse"),
            ("ＡＰＩ", "api"),
            ("U.S.A.", "usa"),
            ("V1.2", "v1.2"),
        ];
        for (word, folded) in cases {
            assert_eq!(fold(word), folded);
        }
        assert_ne!(fold("が"), fold("か"));
    }
}
