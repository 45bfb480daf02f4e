//! CSV as people save it.

use csv_core::{ReadFieldResult, ReaderBuilder};

pub type Row = Vec<String>;

/// The text as each usual delimiter would split it, without titles and blank rows. Commas come last,
/// as the likeliest to occur inside a cell.
pub fn tables(content: &str) -> impl Iterator<Item = Vec<Row>> {
    [b'\t', b';', b','].into_iter().map(|delimiter| {
        let mut rows = read_csv(content, delimiter);
        rows.retain(|row| row.len() > 1 && row.iter().any(|cell| !cell.is_empty()));
        rows
    })
}

/// pandas and NumPy may write 207 as 207.0 or 2.07e+02.
pub fn index(cell: &str) -> Option<usize> {
    let number: f64 = cell.parse().ok()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

fn read_csv(content: &str, delimiter: u8) -> Vec<Row> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    let (mut rest, mut cell) = (content.as_bytes(), vec![0; content.len() + 1]);
    let (mut rows, mut row, mut filled) = (Vec::new(), Row::new(), 0);
    loop {
        let (result, read, written) = reader.read_field(rest, &mut cell[filled..]);
        (rest, filled) = (&rest[read..], filled + written);
        match result {
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::Field { record_end } => {
                let text = String::from_utf8_lossy(&cell[..std::mem::take(&mut filled)]);
                row.push(text.trim().trim_matches('"').to_owned());
                if record_end {
                    rows.push(std::mem::take(&mut row));
                }
            }
            ReadFieldResult::End | ReadFieldResult::OutputFull => return rows,
        }
    }
}
