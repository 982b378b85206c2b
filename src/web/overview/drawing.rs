//! Draws the link graph as SVG. Each page gets a line of its own for its label, so that labels
//! cannot collide. A force layout fails here: a site's leading pages mostly all link to each other.

use maud::{Markup, html};

use super::graph::{Graph, Node};
use crate::counts::grouped;
use crate::web::html::{Links, left_to_right_label, shortened};

/// The style sheet shows one of the two, by the width of the screen.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Pages around an oval, with links across it.
    Ring,
    /// Pages in a list, with links as arcs beside it.
    Column,
}

const RING_WIDTH: f64 = 720.0;
const RING_RADIUS: f64 = 158.0;
const COLUMN_WIDTH: f64 = 330.0;
const COLUMN_X: f64 = 112.0;
const LINE_HEIGHT: f64 = 42.0;
const LARGEST_DOT: f64 = 11.0;
const SMALLEST_DOT: f64 = 4.0;
/// More links than this are drawn lighter.
const DENSE: usize = 40;
/// In columns of text.
const TITLE_WIDTH: usize = 24;
const PATH_WIDTH: usize = 28;

#[derive(Clone, Copy)]
struct Dot {
    x: f64,
    y: f64,
    radius: f64,
}

struct Drawing<'a> {
    graph: &'a Graph,
    layout: Layout,
    width: f64,
    height: f64,
    dots: Vec<Dot>,
}

/// The graph's card in the overview of a site with this many pages.
pub(super) fn card(graph: &Graph, pages: i64, links: Links<'_>) -> Markup {
    if pages == 1 {
        return html! {
            section.card.grow { h2 { "Link graph" } p.muted { "One page makes no graph." } }
        };
    }
    let is_ranked = graph.nodes.iter().any(|node| node.pagerank > 0.0);
    html! {
        section.card.grow.graph {
            header {
                h2 { "Link graph" }
                p.legend { span.out { "links out" } " " span.in { "links in" } }
            }
            (draw(graph, Layout::Ring, links))
            (draw(graph, Layout::Column, links))
            p.caption {
                @if pages > graph.nodes.len() as i64 {
                    "The " (graph.nodes.len()) @if is_ranked { " leading" } @else { " topmost" }
                    " pages of " (grouped(pages)) ". "
                }
                @if is_ranked { "A larger dot is a higher PageRank. " }
                @if (0..graph.nodes.len()).any(|node| graph.is_hub(node)) {
                    "Nearly all link to the hollow ones, so those links are faint. "
                }
                @if graph.edges.is_empty() {
                    "None of these links to another."
                } @else {
                    span.pointer { "Point at a page to see its links." }
                }
            }
        }
    }
}

fn draw(graph: &Graph, layout: Layout, links: Links<'_>) -> Markup {
    let drawing = Drawing::new(graph, layout);
    let name = if layout == Layout::Ring { "ring" } else { "column" };
    let is_hub: Vec<bool> = (0..graph.nodes.len()).map(|node| graph.is_hub(node)).collect();
    html! {
        svg class=(name) viewBox={ "0 0 " (drawing.width) " " (drawing.height) } role="group"
            aria-label="The links between the leading pages" {
            marker id={ (name) "-arrow" } viewBox="0 0 8 8" refX="6" refY="4" markerWidth="6"
                markerHeight="6" markerUnits="userSpaceOnUse" orient="auto" {
                path d="M0 .5 8 4 0 7.5z" {}
            }
            g.edges.dense[graph.edges.len() > DENSE] { @for &(from, to) in &graph.edges {
                @let arrow = (!is_hub[to]).then(|| format!("url(#{name}-arrow)"));
                path.faint[is_hub[to]] d=(drawing.curve(from, to)) marker-end=[arrow] {}
            } }
            @for (at, node) in graph.nodes.iter().enumerate() {
                a.node.hub[is_hub[at]] href=[links.page(&node.url)] { (drawing.node(at, node)) }
            }
        }
    }
}

impl<'a> Drawing<'a> {
    fn new(graph: &'a Graph, layout: Layout) -> Self {
        let count = graph.nodes.len();
        let right = count.div_ceil(2);
        let (width, height) = match layout {
            Layout::Ring => (RING_WIDTH, (right as f64 * LINE_HEIGHT).max(280.0)),
            Layout::Column => (COLUMN_WIDTH, count as f64 * LINE_HEIGHT),
        };
        let highest = graph.nodes.iter().map(|it| it.pagerank).fold(f64::MIN_POSITIVE, f64::max);
        let dot = |(at, node): (usize, &Node)| {
            let (x, y) = if layout == Layout::Column {
                (COLUMN_X, (at as f64 + 0.5) * LINE_HEIGHT)
            } else {
                // Clockwise from the top: down the right side, then up the left.
                let (side, line, lines) = if at < right {
                    (1.0, at, right)
                } else {
                    (-1.0, count - 1 - at, count - right)
                };
                let down = (line as f64 + 0.5) / lines as f64;
                let across = (1.0 - (2.0 * down - 1.0).powi(2)).sqrt();
                (width / 2.0 + side * RING_RADIUS * across, down * height)
            };
            Dot { x, y, radius: (LARGEST_DOT * (node.pagerank / highest).sqrt()).max(SMALLEST_DOT) }
        };
        Self {
            graph,
            layout,
            width,
            height,
            dots: graph.nodes.iter().enumerate().map(dot).collect(),
        }
    }

    /// The path of a link, from the edge of one dot to the edge of the other.
    fn curve(&self, from: usize, to: usize) -> String {
        let (a, b) = (self.dots[from], self.dots[to]);
        let controls = match self.layout {
            Layout::Ring => {
                // Longer links bend further towards the middle, so those of one side fan out.
                let pull = 0.1 + 0.9 * (a.y - b.y).abs() / self.height;
                let bend = |own: f64, other: f64, middle: f64| {
                    (0.75 * own + 0.25 * other) * (1.0 - pull) + middle * pull
                };
                let (x, y) = (self.width / 2.0, self.height / 2.0);
                [(a, b), (b, a)]
                    .map(|(own, other)| (bend(own.x, other.x, x), bend(own.y, other.y, y)))
            }
            Layout::Column => {
                let reach = 20.0 + COLUMN_X * ((a.y - b.y).abs() / self.height).powf(0.6);
                [
                    (COLUMN_X - reach, 0.9 * a.y + 0.1 * b.y),
                    (COLUMN_X - reach, 0.9 * b.y + 0.1 * a.y),
                ]
            }
        };
        let edge = |dot: Dot, (x, y): (f64, f64)| {
            let share = (dot.radius + 3.0) / (x - dot.x).hypot(y - dot.y);
            (dot.x + share * (x - dot.x), dot.y + share * (y - dot.y))
        };
        let points = [edge(a, controls[0]), controls[0], controls[1], edge(b, controls[1])];
        let [start, first, second, end] = points.map(|(x, y)| format!("{x:.0} {y:.0}"));
        format!("M{start}C{first} {second} {end}")
    }

    /// A dot and its label, with the copies of its links that show when it is pointed at.
    fn node(&self, at: usize, node: &Node) -> Markup {
        let Dot { x, y, radius } = self.dots[at];
        let is_left = self.layout == Layout::Ring && x < self.width / 2.0;
        let label_x = (x + (LARGEST_DOT + 7.0) * if is_left { -1.0 } else { 1.0 }).round();
        let curves = |is_wanted: &dyn Fn(usize, usize) -> bool| -> String {
            let edges = self.graph.edges.iter().filter(|&&(from, to)| is_wanted(from, to));
            edges.map(|&(from, to)| self.curve(from, to)).collect()
        };
        html! {
            title { (format!("{}\n{}", node.title, left_to_right_label(&node.path)).trim_start()) }
            path.out d=(curves(&|from, _| from == at)) {}
            path.in d=(curves(&|_, to| to == at)) {}
            circle cx=(x.round()) cy=(y.round()) r=(format!("{radius:.1}")) {}
            text.left[is_left] {
                @if node.title.is_empty() {
                    tspan x=(label_x) y=((y + 4.0).round()) { (left_to_right_label(&tail(&node.path, TITLE_WIDTH))) }
                } @else {
                    tspan x=(label_x) y=((y - 2.0).round()) { (shortened(&node.title, TITLE_WIDTH)) }
                    tspan.path x=(label_x) dy="14" { (left_to_right_label(&tail(&node.path, PATH_WIDTH))) }
                }
            }
        }
    }
}

/// The end of an address, which says more than its beginning.
fn tail(path: &str, width: usize) -> String {
    let backwards: String = path.chars().rev().collect();
    let tail: String = shortened(&backwards, width).chars().rev().collect();
    match tail.strip_prefix('…').and_then(|it| it.split_once('/')) {
        Some((_, rest)) if !rest.is_empty() => format!("…/{rest}"),
        _ => tail,
    }
}
