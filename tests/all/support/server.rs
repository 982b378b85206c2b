//! A small web server on loopback that records what it is asked.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) method: String,
    pub(crate) path: String,
    pub(crate) at: Instant,
    /// Whether its connection has carried a request before.
    pub(crate) is_on_used_connection: bool,
    headers: HashMap<String, String>,
}

impl Request {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    /// After its body the reply neither goes on nor ends.
    hangs: bool,
    /// The body is all that is sent, and then the connection is closed.
    is_raw: bool,
}

impl Reply {
    pub(crate) fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub(crate) fn html(body: impl AsRef<[u8]>) -> Self {
        Self::file("text/html", body)
    }

    pub(crate) fn file(content_type: &str, body: impl AsRef<[u8]>) -> Self {
        Self { body: body.as_ref().to_vec(), ..Self::status(200) }
            .with("Content-Type", content_type)
    }

    /// Exactly these bytes, and then the end of the connection.
    pub(crate) fn raw(bytes: impl AsRef<[u8]>) -> Self {
        Self { body: bytes.as_ref().to_vec(), is_raw: true, ..Self::default() }
    }

    pub(crate) fn redirect(to: &str) -> Self {
        Self::status(302).with("Location", to)
    }

    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn hanging(self) -> Self {
        Self { hangs: true, ..self }
    }
}

/// A page with a link to each address.
pub(crate) fn links<T: std::fmt::Display>(hrefs: impl IntoIterator<Item = T>) -> String {
    hrefs.into_iter().map(|href| format!("<a href=\"{href}\"></a>")).collect()
}

type Route = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
struct State {
    routes: Mutex<HashMap<String, Route>>,
    log: Mutex<Vec<Request>>,
}

pub(crate) struct Server {
    /// Without a final slash.
    pub(crate) url: String,
    state: Arc<State>,
}

impl Server {
    /// Serves these pages. `*` stands for any other path, which is otherwise a 404.
    pub(crate) fn new(pages: &[(&str, &str)]) -> Self {
        let server = Self::listen("http", |stream| stream);
        pages.iter().for_each(|(path, body)| server.set(path, Reply::html(body)));
        server
    }

    pub(crate) fn with_tls(config: rustls::ServerConfig) -> Self {
        let config = Arc::new(config);
        Self::listen("https", move |stream| {
            rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream)
        })
    }

    fn listen<S: Read + Write + Send + 'static>(
        scheme: &str,
        wrap: impl Fn(std::net::TcpStream) -> S + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let state = server.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (state, stream) = (state.clone(), wrap(stream));
                // A client that hangs up is expected.
                thread::spawn(move || serve(stream, &state).ok());
            }
        });
        server
    }

    pub(crate) fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub(crate) fn set(&self, path: &str, reply: Reply) {
        self.on(path, move |_| reply.clone());
    }

    pub(crate) fn on(&self, path: &str, route: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.state.routes.lock().unwrap().insert(path.to_owned(), Arc::new(route));
    }

    pub(crate) fn log(&self) -> Vec<Request> {
        self.state.log.lock().unwrap().clone()
    }

    /// The requests for one path, in order.
    pub(crate) fn asked(&self, path: &str) -> Vec<Request> {
        self.log().into_iter().filter(|request| request.path == path).collect()
    }

    /// Waits until a path has been requested this many times.
    #[track_caller]
    pub(crate) fn wait_for(&self, path: &str, count: usize) {
        super::wait_until(|| self.asked(path).len() >= count);
    }

    /// Rows with this server's address taken out.
    pub(crate) fn local(&self, rows: Vec<String>) -> Vec<String> {
        rows.into_iter().map(|row| row.replace(&self.url, "")).collect()
    }
}

fn serve(stream: impl Read + Write, state: &State) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut is_used = false;
    loop {
        let mut lines =
            (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let Some(first) = lines.next() else { return Ok(()) };
        let [method, path, ..] = first.split(' ').collect::<Vec<_>>()[..] else { return Ok(()) };
        let header = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let headers = lines.filter_map(header).collect();
        let request = Request {
            method: method.to_owned(),
            path: path.to_owned(),
            at: Instant::now(),
            is_on_used_connection: std::mem::replace(&mut is_used, true),
            headers,
        };
        state.log.lock().unwrap().push(request.clone());

        let routes = state.routes.lock().unwrap().clone();
        let reply = routes
            .get(path)
            .or(routes.get("*"))
            .map_or(Reply::status(404), |route| route(&request));
        if reply.is_raw {
            stream.get_mut().write_all(&reply.body)?;
            return stream.get_mut().flush();
        }
        let mut head = format!(
            "HTTP/1.1 {} X\r\nContent-Length: {}\r\n",
            reply.status,
            reply.body.len() + usize::from(reply.hangs)
        );
        head.extend(reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        let body = if method == "HEAD" { &[][..] } else { &reply.body };
        stream.get_mut().write_all(&[head.as_bytes(), b"\r\n", body].concat())?;
        stream.get_mut().flush()?;
        if reply.hangs {
            thread::sleep(Duration::from_secs(600));
        }
    }
}
