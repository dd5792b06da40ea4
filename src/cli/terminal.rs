//! Tables on standard output, and progress bars on standard error.

use std::sync::LazyLock;

use comfy_table::{Table, presets};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use linewatch_core::transit::text;

/// Every bar on show. It draws nothing unless standard error is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Aligned columns with no borders, and one line for each row. Print it with `trim_fmt`.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    for row in rows {
        table.add_row(row.map(|cell| cell.replace(text::is_command, " ")));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table
}

/// A line that counts the bytes received. It disappears when dropped.
pub fn download_progress(label: String) -> ProgressBar {
    progress(label, "{msg}: {bytes}")
}

/// Shows a download as a share of the size that the server announced.
pub fn set_download_size(bar: &ProgressBar, bytes: u64) {
    if bar.length() != Some(bytes) {
        bar.set_style(style("{msg}: {bytes} of {total_bytes} {bar:30}"));
        bar.set_length(bytes);
    }
}

/// A bar that counts up to `total`. It disappears when dropped.
pub fn step_progress(label: String, total: usize) -> ProgressBar {
    let bar = progress(label, "{msg} {pos} of {len} {bar:30}");
    bar.set_length(total as u64);
    bar
}

fn progress(label: String, template: &str) -> ProgressBar {
    let bar = ProgressBar::hidden().with_style(style(template));
    BARS.add(bar.with_message(label))
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("a test builds every template")
}

/// Takes the bars off the screen while `print` runs, so that they do not overwrite its lines.
pub fn without_progress<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_whatever_a_feed_puts_in_them() {
        let rows = [
            ["STOP", "ID"],
            ["東京", "1"],
            ["a\nb\x1b[1m", "2"],
            ["c", ""],
        ];
        let drawn = table(rows.map(|row| row.map(String::from))).trim_fmt();
        assert_eq!(drawn, "STOP     ID\n東京     1\na b [1m  2\nc");
    }

    #[test]
    fn a_bar_has_an_end_only_once_that_is_known() {
        let download = download_progress("downloading".into());
        assert_eq!(download.length(), None);
        set_download_size(&download, 900);
        assert_eq!(download.length(), Some(900));
        assert_eq!(step_progress("replaying".into(), 3).length(), Some(3));
    }
}
