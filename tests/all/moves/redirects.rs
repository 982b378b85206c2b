//! Rules and forwarding pages. The rules for nginx and Apache are tried on those servers.

use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command};
use std::time::Duration;

use super::{columns, lost, page, pottery, read, write_all};
use crate::support::Scratch;
use crate::support::port::ReservedPort;
use crate::support::server::{Server, links};

/// Names with every sign that means something in a rule, a pattern or a page.
const AWKWARD: [&str; 13] = [
    "a b",
    "$uri ${HOME} $1",
    "x; return 200",
    "say \"hi\"",
    "it's",
    "日本語",
    "c#",
    "why?",
    "100%",
    "back\\slash",
    "(a|b)+[c].{2}^",
    "<b>&amp;",
    "dir/index",
];

/// Each awkward name moves into a folder, under the next of them.
fn awkward_sites() -> Scratch {
    let scratch = Scratch::new();
    for (number, name) in AWKWARD.iter().enumerate() {
        let text = page(&format!("page{number}x"), &[]);
        scratch.write(&format!("old/{name}.html"), &text);
        scratch.write(&format!("site/new/{}.html", AWKWARD[(number + 1) % AWKWARD.len()]), &text);
    }
    scratch.write("old/index.html", "Home");
    scratch.write("site/index.html", "Home");
    scratch
}

#[test]
fn the_rules_of_sure_pages_come_first_and_the_others_are_comments() {
    let scratch = pottery();
    let rules = |server| {
        let base = "https://example.org/docs/";
        scratch.exits(1, &["moved", "old", "site", "--base-url", base, "--rules", server]).stdout
    };
    let comment = "\n# No successor found for /docs/sale.html\n";
    assert_eq!(rules("netlify"), format!("/docs/kiln.html /docs/gear/ovens.html 301{comment}"));
    let nginx =
        r#"location = "/docs/kiln.html" { return 301 "/docs/gear/ovens.html$is_args$args"; }"#;
    assert_eq!(rules("nginx"), format!("{nginx}{comment}"));
    let apache = r#"RedirectMatch 301 "^/docs/kiln\.html$" "/docs/gear/ovens.html""#;
    assert_eq!(rules("apache"), format!("{apache}{comment}"));
}

#[cfg(unix)]
#[test]
fn netlify_rules_and_forwarding_pages_each_save_every_awkward_address() {
    let scratch = awkward_sites();
    let rules = scratch.exits(1, &["moved", "old", "site", "--rules", "netlify"]).stdout;
    scratch.write("site/_redirects", rules);
    let is_served = |scratch: &Scratch| {
        let rows = columns(scratch, 0, &["moved", "old", "site"], &[2, 3]);
        assert_eq!(rows.len(), AWKWARD.len());
        assert!(
            rows.iter().all(|row| row[..row.len() / 2] == row[row.len() / 2 + 1..]),
            "{rows:?}"
        );
    };
    is_served(&scratch);

    let scratch = awkward_sites();
    scratch.exits(1, &["moved", "old", "site", "--stubs", "site"]);
    is_served(&scratch);
}

#[cfg(unix)]
#[test]
fn a_name_that_would_be_a_wildcard_gets_no_netlify_rule() {
    let scratch = pottery();
    std::fs::rename(scratch.dir().join("old/kiln.html"), scratch.dir().join("old/k*.html"))
        .unwrap();
    let rules = scratch.exits(1, &["moved", "old", "site", "--rules", "netlify"]).stdout;
    assert!(
        rules.lines().all(|line| line.starts_with('#')) && rules.contains("wildcard"),
        "{rules}"
    );
}

#[test]
fn a_forwarding_page_takes_moved_anchors_along_and_replaces_no_file() {
    let scratch = pottery();
    scratch.write("taken/kiln.html", "mine");
    assert!(
        scratch
            .exits(1, &["moved", "old", "site", "--stubs", "taken"])
            .stderr
            .contains("in the way")
    );
    assert_eq!(read(&scratch, "taken/kiln.html"), "mine");
    scratch.exits(1, &["moved", "old", "site", "--stubs", "site"]);
    assert!(
        read(&scratch, "site/kiln.html")
            .contains(r#"<a id="cooling" href="gear/ovens.html#cool">"#)
    );
    assert_eq!(lost(&scratch, 1, &[]), ["sale.html"]);
    scratch.write("site/notes.html", "<a href=kiln.html#cooling></a>");
    scratch.ok(&["fix", "site", "--since", "old", "--write"]);
    assert_eq!(read(&scratch, "site/notes.html"), "<a href=gear/ovens.html#cool></a>");
}

#[cfg(unix)]
#[test]
fn no_forwarding_page_is_written_behind_a_symbolic_link() {
    let scratch = pottery();
    write_all(&scratch, "old", &[("dir/a.html", &page("Linked", &[]))]);
    write_all(&scratch, "site", &[("a.html", &page("Linked", &[]))]);
    let (outside, stubs) = (scratch.dir().join("outside"), scratch.dir().join("stubs"));
    [&outside, &stubs].into_iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    std::os::unix::fs::symlink(&outside, stubs.join("dir")).unwrap();
    std::os::unix::fs::symlink(outside.join("new.html"), stubs.join("kiln.html")).unwrap();
    scratch.exits(1, &["moved", "old", "site", "--stubs", "stubs"]);
    assert_eq!(outside.read_dir().unwrap().count(), 0);
}

struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Serves `site` with the rules for a server, and has `check --list` try the maps on it.
fn prove(server: &str, start: impl Fn(&Scratch, SocketAddr) -> Command) {
    let scratch = awkward_sites();
    let queries = ["/shop.php?id=7", "/shop.php?id=7&x=$a;b", "/?p=%E6%97%A5+%22a%22"];
    let old = Server::new(&[("/", &links(queries))]);
    for (number, address) in queries.iter().enumerate() {
        let text = page(&format!("query{number}x"), &[]);
        old.set(address, crate::support::server::Reply::html(&text));
        scratch.write(&format!("site/item {number}.html"), text);
    }
    let mut rules = String::new();
    for (source, map) in [("old", "files.csv"), (&old.url, "queries.csv")] {
        rules += &scratch.exits(1, &["moved", source, "site", "--rules", server]).stdout;
        scratch.exits(1, &["moved", source, "site", "-o", map]);
    }
    scratch.write("rules.conf", &rules);
    #[cfg(unix)]
    std::fs::set_permissions(scratch.dir(), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let port = ReservedPort::new();
    let mut daemon = Daemon(start(&scratch, port.address).spawn().unwrap());
    while TcpStream::connect(port.address).is_err() {
        assert!(daemon.0.try_wait().unwrap().is_none(), "{server} refuses the rules:\n{rules}");
        std::thread::sleep(Duration::from_millis(20));
    }

    let base = format!("http://{}", port.address);
    scratch.write("queries.csv", read(&scratch, "queries.csv").replace(&old.url, &base));
    // The other ways to write a folder's address lead on too, and a longer path or query does not.
    let others = "/dir,/new/a%20b.html\n/dir/index.html,/new/a%20b.html\n/dir/?a=1,/new/a%20b.html?a=1\n/,/\n/?p=1,/?p=1\n";
    scratch.write("others.csv", others);
    for (list, count) in
        [("files.csv", AWKWARD.len()), ("queries.csv", queries.len()), ("others.csv", 5)]
    {
        scratch.ok(&["check", "--list", list, "--base-url", &base, "--db", &format!("{list}.db")]);
        assert_eq!(scratch.rows(&["report", "listed", "--db", &format!("{list}.db")]).len(), count);
    }
    scratch.write("missing.csv", "/dir/other.html\n/shop.php?id=77\n/a%20bxhtml\n");
    let problems =
        columns(&scratch, 1, &["check", "--list", "missing.csv", "--base-url", &base], &[2]);
    assert_eq!(problems, ["broken: 404 Not Found"; 3]);
}

#[test]
#[ignore = "needs nginx"]
fn nginx_follows_its_rules() {
    prove("nginx", |scratch, address| {
        let dir = scratch.dir().display();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|it| format!("{it}_temp_path {dir}/tmp;"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid {dir}/pid; events {{}}
             http {{ access_log off; log_not_found off; default_type text/html; {temporary}
                     server {{ listen {address}; root {dir}/site; include {dir}/rules.conf; }} }}"
        );
        let mut command = Command::new("/usr/sbin/nginx");
        command.args(["-e", "stderr", "-c"]).arg(scratch.write("nginx.conf", config));
        command
    });
}

#[test]
#[ignore = "needs Apache"]
fn apache_follows_its_rules_in_its_configuration_and_in_htaccess() {
    for rules in [
        "Include rules.conf",
        "<Directory />\nAllowOverride All\nOptions FollowSymLinks\n</Directory>",
    ] {
        prove("apache", |scratch, address| {
            let dir = scratch.dir().display();
            let load =
                |name| format!("LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n");
            let modules = ["mpm_event", "authz_core", "dir", "alias", "rewrite"].map(load).concat();
            let config = format!(
                "{modules}ServerRoot {dir}\nServerName localhost\nListen {address}\nPidFile pid\nErrorLog log\n\
                 DefaultRuntimeDir .\nDocumentRoot {dir}/site\nDirectoryIndex index.html\n{rules}\n"
            );
            if !rules.starts_with("Include") {
                scratch.write("site/.htaccess", read(scratch, "rules.conf"));
            }
            let mut command = Command::new("/usr/sbin/apache2");
            command.args(["-X", "-f"]).arg(scratch.write("apache.conf", config));
            command
        });
    }
}
