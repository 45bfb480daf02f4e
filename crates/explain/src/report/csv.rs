//! Text in CSV files.

/// A cell that holds this text. What a spreadsheet would run as a formula gets a leading apostrophe.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
