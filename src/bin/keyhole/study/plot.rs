//! A line chart in SVG, of shares from 0 to 100%.

/// The axes' box, in pixels. The legend is to its right.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 560.0;
const TOP: f64 = 64.0;
const BOTTOM: f64 = 400.0;
const LEGEND_ROW_PX: f64 = 22.0;
/// Okabe and Ito's, which stay apart for the colour-blind, without their yellow.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

pub struct Plot<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    pub x_label: &'a str,
    pub y_label: &'a str,
    pub x_max: usize,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub label: String,
    /// Lines of one number have one colour.
    pub colour: usize,
    pub is_dashed: bool,
    /// Each is an `x` and a share from 0 to 1.
    pub points: Vec<(f64, f64)>,
}

impl Plot<'_> {
    pub fn to_svg(&self) -> String {
        let height = (BOTTOM + 56.0).max(TOP + LEGEND_ROW_PX * (self.lines.len() + 1) as f64);
        let mut svg = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{height}" viewBox="0 0 820 {height}" font-family="sans-serif" font-size="13">"#
            ),
            r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
            text(LEFT, 26.0, r#"font-size="17" font-weight="bold""#, self.title),
            text(LEFT, 46.0, r#"fill="dimgray""#, self.subtitle),
        ];
        svg.extend(self.axes());
        for (index, line) in self.lines.iter().enumerate() {
            let dashes = if line.is_dashed { "6 4" } else { "none" };
            let colour = COLOURS[line.colour % COLOURS.len()];
            let style =
                format!(r#"stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#);
            let row = TOP + LEGEND_ROW_PX * index as f64 + 6.0;
            svg.extend([
                polyline(line.points.iter().map(|&(x, share)| (self.x(x), y(share))), &style),
                polyline([(RIGHT + 20.0, row), (RIGHT + 46.0, row)], &style),
                text(RIGHT + 54.0, row + 4.0, "", &line.label),
            ]);
        }
        if self.lines.is_empty() {
            let note = "No part of this study gives this plot.";
            svg.push(text((LEFT + RIGHT) / 2.0, y(0.5), r#"text-anchor="middle""#, note));
        }
        svg.join("\n") + "\n</svg>\n"
    }

    fn axes(&self) -> Vec<String> {
        let (centred, faint) = (r#"text-anchor="middle""#, r#"stroke="gainsboro""#);
        let turned = format!(r#"{centred} transform="rotate(-90)""#);
        let mut svg = vec![
            text((LEFT + RIGHT) / 2.0, BOTTOM + 42.0, centred, self.x_label),
            text(-y(0.5), LEFT - 42.0, &turned, self.y_label),
        ];
        for percent in (0..=100).step_by(20) {
            let y = y(f64::from(percent) / 100.0);
            svg.push(polyline([(LEFT, y), (RIGHT, y)], faint));
            svg.push(text(LEFT - 8.0, y + 4.0, r#"text-anchor="end""#, &percent.to_string()));
        }
        let step = [1, 2, 5, 10, 20].into_iter().find(|step| self.x_max <= 10 * step).unwrap_or(50);
        for tick in (0..=self.x_max).step_by(step) {
            let x = self.x(tick as f64);
            svg.push(polyline([(x, TOP), (x, BOTTOM)], faint));
            svg.push(text(x, BOTTOM + 20.0, centred, &tick.to_string()));
        }
        svg
    }

    fn x(&self, value: f64) -> f64 {
        LEFT + (RIGHT - LEFT) * value / self.x_max as f64
    }
}

fn y(share: f64) -> f64 {
    BOTTOM + (TOP - BOTTOM) * share
}

fn polyline(points: impl IntoIterator<Item = (f64, f64)>, style: &str) -> String {
    let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!(r#"<polyline points="{}" fill="none" {style}/>"#, points.join(" "))
}

fn text(x: f64, y: f64, style: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(
        r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#,
        content.replace(char::is_control, " ")
    )
}
