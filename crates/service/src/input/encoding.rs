//! Turning given bytes into text without losing any, since the ledger may become their only copy.

use std::sync::LazyLock;

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use lodemap_answer::{Code, Error};
use regex::bytes::Regex;

const MEND: &str = "convert it to UTF-8, as with `iconv -f latin1 -t utf-8`";

/// Why bytes were refused.
pub(crate) struct NotText(String);

impl NotText {
    /// With the code and the wording that `refusal` gives to any fault of the file.
    pub(crate) fn reported_as(self, refusal: impl FnOnce(String) -> Error) -> Error {
        let error = refusal(self.0);
        Error::new(error.code, error.message, MEND)
    }
}

impl From<NotText> for Error {
    fn from(NotText(cause): NotText) -> Error {
        Error::new(Code::InvalidArgument, cause, MEND)
    }
}

/// UTF-8, or what a byte-order mark or an XML declaration names. Anything else is refused.
pub(crate) fn exact(name: &str, bytes: &[u8]) -> Result<String, NotText> {
    let (encoding, mark_len) = Encoding::for_bom(bytes).unwrap_or_else(|| (declared(bytes).unwrap_or(UTF_8), 0));
    let body = &bytes[mark_len..];
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(body.len()).unwrap_or_default());
    match decoder.decode_to_string_without_replacement(body, &mut text, true) {
        (DecoderResult::InputEmpty, _) => Ok(with_line_feeds(text)),
        _ => {
            let line = text.matches('\n').count() + 1;
            Err(NotText(format!("the {name} is not valid {} in line {line}", encoding.name())))
        }
    }
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)^<\?xml[^>]*\sencoding\s*=\s*["']([\w-]+)"#).unwrap());
    // Tools often declare one encoding and write UTF-8, and other text is hardly ever valid as that.
    if str::from_utf8(bytes).is_ok() {
        return None;
    }
    Encoding::for_label(&DECLARATION.captures(bytes)?[1]).filter(|encoding| encoding.is_ascii_compatible())
}

/// A text without any line feed may end its lines with carriage returns.
fn with_line_feeds(text: String) -> String {
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}
