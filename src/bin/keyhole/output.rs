//! Saves a result, and says what it holds.

use std::io::{Write, stdout};
use std::path::Path;

use keyhole_explain::report::{BaselineCheck, Explanation, Flip, Format, Metrics, Root, Sag};
use keyhole_explain::{Error, Method, Minimality, Settings, name_of};

use crate::{Result, files};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// Also writes STEM.keyhole.csv, STEM.keyhole.curves.csv or STEM.keyhole.dot
    #[arg(long, value_name = "FORMATS", value_enum, value_delimiter = ',')]
    export: Vec<Format>,
}

impl ExportArgs {
    /// Refuses a format that results with these settings cannot have.
    pub fn check(&self, settings: &Settings) -> Result<()> {
        let is_graph = settings.method == Method::Sag;
        let refuse = |message: &str| Err(Error::Settings(message.into()).into());
        if self.export.contains(&Format::Dot) && !is_graph {
            refuse("“--export dot” needs a graph, from “--method sag”.")
        } else if self.export.contains(&Format::Curves) && (is_graph || !settings.metrics) {
            refuse("“--export curves” needs a heatmap with “--metrics”.")
        } else {
            Ok(())
        }
    }

    /// Writes every file of a new result.
    pub fn save(&self, explanation: &Explanation, stem: &Path) -> Result<()> {
        write_beside(explanation, stem, &[Format::Npy, Format::Png])?;
        self.save_again(explanation, &stem.with_added_extension("keyhole.json"))
    }

    /// Writes the files that a refinement can change. `path` is the saved explanation's.
    pub fn save_again(&self, explanation: &Explanation, path: &Path) -> Result<()> {
        files::write(path, explanation.to_json().as_bytes())?;
        let formats = [&self.export[..], &[Format::Minimal]].concat();
        write_beside(explanation, &files::stem_of_saved(path), &formats)?;
        summarise(explanation, path)
    }
}

/// Leaves out a format for which the result has nothing.
fn write_beside(explanation: &Explanation, stem: &Path, formats: &[Format]) -> Result<()> {
    for &format in formats {
        let extension = match format {
            Format::Npy => "npy",
            Format::Png => "png",
            Format::Minimal => "keyhole.minimal.png",
            Format::Csv => "keyhole.csv",
            Format::Curves => "keyhole.curves.csv",
            Format::Dot => "keyhole.dot",
        };
        match explanation.export(format) {
            Err(Error::Settings(_)) => {}
            bytes => files::write(&stem.with_added_extension(extension), &bytes?)?,
        }
    }
    Ok(())
}

fn summarise(explanation: &Explanation, path: &Path) -> Result<()> {
    let Explanation { target, against, passes, .. } = explanation;
    let mut out = stdout();
    write!(out, "{}: {}, {:.1}%, ", path.display(), target.label, 100.0 * target.probability)?;
    if let Some(rival) = against {
        write!(out, "rather than {}, {:.1}%, ", rival.label, 100.0 * rival.probability)?;
    }
    writeln!(out, "in {passes} passes")?;
    if let Some(Metrics { minimal_size, deletion, insertion, steps, baseline, .. }) =
        &explanation.metrics
    {
        writeln!(
            out,
            "  minimal size {minimal_size:.3}, deletion {deletion:.3}, insertion {insertion:.3} \
             ({steps} steps, {} baseline)",
            name_of(baseline)
        )?;
    }
    for line in explanation.sag.iter().flat_map(root_lines) {
        writeln!(out, "  {line}")?;
    }
    if let Some(Flip { hidden, from, to, smallest, .. }) = &explanation.flip {
        writeln!(
            out,
            "  hiding {hidden:?} makes it {}, {:.1}%, with {} at {:.1}%{}",
            to.label,
            100.0 * to.probability,
            from.label,
            100.0 * from.probability,
            if *smallest { "; no fewer patches do" } else { "" }
        )?;
    }
    for statement in &explanation.statements {
        writeln!(out, "  {}", statement.message)?;
    }
    Ok(())
}

/// Each root shown with what was checked of it, and then their formula.
fn root_lines(sag: &Sag) -> impl Iterator<Item = String> {
    let is_shown = |root: &&Root| sag.nodes.iter().any(|node| node.patches == root.patches);
    let lines = sag.roots.iter().filter(is_shown).map(|root| {
        let mut line = format!("root {:?}: {:.1}%", root.patches, 100.0 * root.probability);
        if root.minimality == Minimality::Full {
            line += "; no subset suffices";
        }
        for BaselineCheck { baseline, probability, holds } in &root.baselines {
            let verdict = if *holds { "holds" } else { "fails" };
            line += &format!("; {verdict} on {} ({:.1}%)", name_of(baseline), 100.0 * probability);
        }
        line
    });
    lines.chain(Some(sag.formula.clone()).filter(|formula| !formula.is_empty()))
}

/// Says which of the settings given, by their names in JSON, make no difference to `subject`.
pub fn note_unused(names: &[String], subject: &str) {
    let dashed = |letter: char| match letter.is_uppercase() {
        true => format!("-{}", letter.to_lowercase()),
        false => letter.into(),
    };
    for name in names {
        let flag: String = name.chars().map(dashed).collect();
        eprintln!("Note: --{flag} makes no difference to {subject}.");
    }
}
