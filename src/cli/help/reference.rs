//! Generates the manual's page of commands and flags, and tests that the committed page is current.

use std::fmt::Write;

use clap::{Arg, Command};

use super::TASKS;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/commands.md");

const INTRODUCTION: &str = "\
<!-- Generated from --help. To update it: CRAWLITE_WRITE_DOCS=1 cargo test --lib command_reference -->

# Commands and flags

`crawlite COMMAND -h` shows a command's common flags, and `--help` shows all of them, as this page does.
Many flags can also go in [the settings file](settings.md).
";

#[test]
fn the_command_reference_is_current() {
    let page = page(crate::cli::command());
    if std::env::var_os("CRAWLITE_WRITE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(PAGE).unwrap() == page;
    assert!(is_current, "run: CRAWLITE_WRITE_DOCS=1 cargo test --lib command_reference");
}

fn page(mut cli: Command) -> String {
    cli.build();
    let mut page = format!("{INTRODUCTION}\n| Task | Commands |\n|---|---|\n");
    for (task, entries) in TASKS {
        let links = entries.iter().map(|(name, _)| link(name));
        writeln!(page, "| {task} | {} |", links.collect::<Vec<_>>().join(", ")).unwrap();
    }
    page += "\n## Global flags\n\nThese work before or after any command.\n\n";
    page += &table(cli.get_arguments().filter(|arg| arg.is_global_set()));

    // Commands share groups of flags. Each table is written once, under the first that has it.
    let mut written: Vec<(String, &str)> = Vec::new();
    for (name, _) in super::entries() {
        let command = cli.find_subcommand_mut(name).unwrap();
        let usage = command.render_usage().to_string().replace("Usage: ", "");
        let about = markdown(&command.get_about().unwrap().to_string());
        write!(page, "\n## crawlite {name}\n\n{about}.\n\n```text\n{usage}\n").unwrap();
        writeln!(page, "\n{}\n```", command.get_after_help().unwrap()).unwrap();

        let mut shared: Vec<(&str, Vec<String>)> = Vec::new();
        for (heading, table) in tables(command) {
            let first = written.iter().find(|(known, _)| *known == table).map(|(_, name)| *name);
            match (heading, first) {
                (Some(heading), Some(first)) => match shared.last_mut() {
                    Some((last, headings)) if *last == first => headings.push(heading),
                    _ => shared.push((first, vec![heading])),
                },
                (heading, _) => {
                    page.extend(heading.map(|heading| format!("\n### {heading}\n")));
                    write!(page, "\n{table}").unwrap();
                    written.push((table, name));
                }
            }
        }
        for (first, headings) in shared {
            let headings = headings.join("\", \"");
            writeln!(page, "\nIt also takes the flags of {} under \"{headings}\".", link(first))
                .unwrap();
        }
    }
    page
}

fn link(command: &str) -> String {
    format!("[`{command}`](#crawlite-{command})")
}

/// A table for each heading of the command's help, after one for the arguments without a heading.
fn tables(command: &Command) -> Vec<(Option<String>, String)> {
    let is_own = |arg: &&Arg| !arg.is_hide_set() && !arg.is_global_set() && arg.get_id() != "help";
    let args: Vec<&Arg> = command.get_arguments().filter(is_own).collect();
    let mut headings = Vec::new();
    for heading in args.iter().map(|arg| arg.get_help_heading()) {
        if !headings.contains(&heading) {
            headings.push(heading);
        }
    }
    headings.sort_by_key(Option::is_some);
    let under = |heading| args.iter().copied().filter(move |arg| arg.get_help_heading() == heading);
    headings
        .into_iter()
        .map(|heading| (heading.map(str::to_owned), table(under(heading))))
        .collect()
}

fn table<'a>(args: impl Iterator<Item = &'a Arg>) -> String {
    let mut table = "| Argument | Meaning |\n|---|---|\n".to_owned();
    for arg in args {
        let short = arg.get_short().map(|short| format!("`-{short}`, ")).unwrap_or_default();
        let name = arg.to_string().replace('|', "\\|");
        writeln!(table, "| {short}`{name}` | {} |", markdown(&meaning(arg))).unwrap();
    }
    table
}

/// The argument's help, with the values and the default that clap adds to it.
fn meaning(arg: &Arg) -> String {
    let mut text = arg.get_long_help().or(arg.get_help()).unwrap().to_string();
    if !arg.get_action().takes_values() {
        return text;
    }
    if let Some(variable) = arg.get_env() {
        write!(text, " [env: {}]", variable.display()).unwrap();
    }
    if let [default] = arg.get_default_values() {
        write!(text, " [default: {}]", default.display()).unwrap();
    }
    let values = arg.get_possible_values();
    let shown = values.iter().filter(|value| !value.is_hide_set());
    let names: Vec<&str> = shown.map(|value| value.get_name()).collect();
    if !names.is_empty() && !arg.is_hide_possible_values_set() {
        write!(text, " [values: {}]", names.join(", ")).unwrap();
    }
    text
}

/// Help is plain text, apart from its `code`. The flags that it mentions become code too.
fn markdown(text: &str) -> String {
    let special = regex::Regex::new(r"(`[^`]*`)|(\B--[a-z][a-z0-9-]*)|[*|<]").unwrap();
    let escape = |found: &regex::Captures<'_>| match (found.get(1), found.get(2)) {
        (Some(code), _) => code.as_str().to_owned(),
        (_, Some(flag)) => format!("`{}`", flag.as_str()),
        _ => format!("\\{}", &found[0]),
    };
    special.replace_all(text, escape).into_owned()
}
