//! Arranges the help by task: the commands stand in groups, and `-h` shows only the common flags.

#[cfg(test)]
mod reference;

use std::fmt::Write;

use clap::Command;

/// A command's name, and the flags that its `-h` shows. `--help` shows them all.
type Entry = (&'static str, &'static str);

/// Every command under its task, in the order in which people meet them.
const TASKS: [(&str, &[Entry]); 5] = [
    (
        "Crawl, search and query",
        &[
            (
                "crawl",
                "replace depth max-pages exclude check-external base-url read render content \
                 rate header",
            ),
            ("search", "rank in snippets format output limit"),
            ("read", "outline site"),
            ("report", "show-sql format output limit"),
            ("sql", "write format output limit"),
        ],
    ),
    (
        "Check and fix",
        &[
            (
                "check",
                "source-dir since baseline update-baseline warn ignore-target check-external \
                 base-url clean-urls read format output",
            ),
            ("fix", "write source-dir since base-url clean-urls read"),
            ("moved", "rules stubs base-url clean-urls format output"),
            ("diff", "format output limit"),
        ],
    ),
    ("Browse and share", &[("serve", "host port"), ("export", "format"), ("mcp", "")]),
    (
        "Data files and logs",
        &[
            ("import", "as replace append host encoding type sheet"),
            ("table", "describe duplicates dedupe encoding type sheet format output limit"),
            ("join", "on match-urls kind algo compare format output limit"),
            ("mapreduce", "words pattern cloud threads format output limit"),
        ],
    ),
    ("Setup", &[("completions", "")]),
];

/// The flags of every command that `-h` shows.
const COMMON_GLOBAL_FLAGS: &str = "db quiet";

pub(super) fn arranged(cli: Command) -> Command {
    // clap has one heading for all commands, so the list is written into the template.
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{}\n{{options}}{{after-help}}",
        command_list(&cli),
        heading(&cli, "Options"),
    );
    let mut cli = show_in_short_help(cli.help_template(template), COMMON_GLOBAL_FLAGS);
    for (name, common) in entries() {
        cli = cli.mut_subcommand(name, |command| show_in_short_help(command, common));
    }
    cli
}

fn entries() -> impl Iterator<Item = Entry> {
    TASKS.into_iter().flat_map(|(_, entries)| entries).copied()
}

fn show_in_short_help(command: Command, common: &str) -> Command {
    command.mut_args(|arg| {
        let is_rare =
            arg.get_long().is_some_and(|long| !common.split(' ').any(|flag| flag == long));
        arg.hide_short_help(is_rare)
    })
}

fn heading(cli: &Command, text: &str) -> String {
    let style = cli.get_styles().get_header();
    format!("{style}{text}:{style:#}")
}

fn command_list(cli: &Command) -> String {
    let literal = cli.get_styles().get_literal();
    let width = entries().map(|(name, _)| name.len()).max().unwrap_or_default();
    let mut list = String::new();
    for (task, entries) in TASKS {
        let _ = writeln!(list, "{}", heading(cli, task));
        for (name, _) in entries {
            let about = cli.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(list, "  {literal}{name:width$}{literal:#}  {about}");
        }
        list.push('\n');
    }
    list
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_command_is_listed_on_one_line_and_has_an_example() {
        let cli = crate::cli::command();
        let listed: BTreeSet<&str> = entries().map(|(name, _)| name).collect();
        assert_eq!(listed, cli.get_subcommands().map(Command::get_name).collect());
        for command in cli.get_subcommands() {
            let (name, about) = (command.get_name(), command.get_about().unwrap().to_string());
            assert!("  completions  ".len() + about.len() <= 80, "{name}: {about}");
            let examples = command.get_after_help().unwrap().to_string();
            assert!(examples.contains(&format!("\n  crawlite {name}")), "{name}");
        }
    }

    #[test]
    fn short_help_has_just_the_common_flags_and_long_help_has_all() {
        let mut cli = crate::cli::command();
        cli.build();
        for (name, common) in entries() {
            let command = cli.find_subcommand_mut(name).unwrap();
            let expected = format!("{common} {COMMON_GLOBAL_FLAGS} help");
            let short = command.render_help().to_string();
            assert_eq!(flags_in(&short), expected.split_whitespace().collect(), "{name}");

            let long = command.render_long_help().to_string();
            let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
            assert_eq!(flags_in(&long), shown.filter_map(clap::Arg::get_long).collect(), "{name}");
        }
    }

    /// The flags that have a line of their own, without their dashes.
    fn flags_in(help: &str) -> BTreeSet<&str> {
        let line = regex::Regex::new(r"(?m)^  (?:-\w,|   ) --([a-z0-9-]+)").unwrap();
        line.captures_iter(help).map(|found| found.get(1).unwrap().as_str()).collect()
    }
}
