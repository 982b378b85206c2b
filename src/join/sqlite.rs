//! The same join asked of SQLite in memory: the rival in a race, and the judge of its results.

use rusqlite::{Connection, params_from_iter};

use super::key::Rule;
use super::lateral::Items;
use super::resolve::Resolved;
use super::{Error, Explanation, Kind, matching};
use crate::table::{ColumnBuilder, RowSink, Table, Type, Value, fold, quoted, unique_names};

/// Both tables, loaded, and the query that joins them.
pub(super) struct Sqlite {
    db: Connection,
    names: Vec<String>,
    query: String,
    create_index: Option<String>,
    /// How any key was cast, to show beside the query.
    casts: Vec<String>,
}

/// A loaded table's names, quoted.
struct Loaded {
    id: String,
    columns: Vec<String>,
    /// What to compare, each with its `COLLATE` if it has one.
    keys: Vec<String>,
}

impl Sqlite {
    pub(super) fn write_to(
        job: &Resolved<'_>,
        sink: &mut dyn RowSink,
    ) -> Result<Explanation, Error> {
        let mut explanation = Explanation::start(job.join);
        let sqlite = Self::load(job)?;
        explanation.end_phase("load");
        sqlite.create_index()?;
        explanation.end_phase("index");
        explanation.heading = format!("{}\n{}", sqlite.sql(), sqlite.plan()?);
        sqlite.run(sink)?;
        explanation.end_phase("join and output");
        explanation.has_matches = matching::has_any(job);
        Ok(explanation)
    }

    pub(super) fn load(job: &Resolved<'_>) -> Result<Self, Error> {
        matching::check_size(job)?;
        let db = Connection::open_in_memory()?;
        db.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; BEGIN")?;
        // SQLite's own NOCASE folds only ASCII.
        db.create_collation("CASELESS", |a, b| fold(a).cmp(&fold(b)))?;
        let names = job.names.clone();
        let mut this = Self { db, names, query: String::new(), create_index: None, casts: vec![] };

        let (left_keys, right_keys): (Vec<_>, Vec<_>) =
            job.on.iter().zip(&job.rules).map(|(&(l, r), &rule)| ((l, rule), (r, rule))).unzip();
        let right = this.add_table("r", job.right, &right_keys)?;
        let left =
            this.add_table("l", job.left, if job.items.is_some() { &[] } else { &left_keys })?;
        let mut columns: Vec<_> = left.columns.iter().map(|name| format!("l.{name}")).collect();
        columns.extend(job.kept.iter().map(|&at| format!("r.{}", right.columns[at])));

        let wanted = right.keys.join(", ");
        let has_match =
            |keys: &[String]| format!("({}) IN (SELECT {wanted} FROM r)", keys.join(", "));
        if let Some(items) = &job.items {
            let rule = job.rules[0];
            let keys = this.add_table("items", &items_table(items, rule), &[(1, rule)])?.keys;
            this.db.execute_batch("CREATE INDEX items_by_owner ON items (owner)")?;
            columns[job.on[0].0] = format!(
                "(SELECT '[' || coalesce(group_concat(json, ',' ORDER BY {}, id), '') || ']' \
                 FROM items WHERE owner = l.{} AND {})",
                keys[0],
                left.id,
                has_match(&keys)
            );
        }
        let equal = left.keys.iter().zip(&right.keys).map(|(l, r)| format!("l.{l} = r.{r}"));
        let on = equal.collect::<Vec<_>>().join(" AND ");
        // Without an index a correlated EXISTS would scan `r` for each row, where IN builds one.
        let rest = match job.join.kind {
            Kind::Inner => format!(" JOIN r ON {on}"),
            Kind::Left => format!(" LEFT JOIN r ON {on}"),
            Kind::Semi => format!(" WHERE {}", has_match(&left.keys)),
            Kind::Anti => {
                let (id, has_match) = (&left.id, has_match(&left.keys));
                format!(" WHERE {id} NOT IN (SELECT {id} FROM l WHERE {has_match})")
            }
            Kind::Cross => " CROSS JOIN r".to_owned(),
            Kind::Lateral => String::new(),
        };
        this.query = format!("SELECT {} FROM l{rest}", columns.join(", "));
        // The planner might otherwise pass over this index, and build one of its own in each run.
        this.create_index = (!wanted.is_empty()).then(|| {
            format!("CREATE INDEX r_by_key ON r ({wanted}); ANALYZE; PRAGMA automatic_index = OFF")
        });
        this.db.execute_batch("COMMIT; ANALYZE")?;
        Ok(this)
    }

    /// The columns have no declared type, so that SQLite keeps each value as it is. A key that
    /// needs a cast gets a stored column, since SQLite makes no automatic index on an expression.
    fn add_table(
        &mut self,
        name: &str,
        table: &Table,
        keys: &[(usize, Rule)],
    ) -> Result<Loaded, Error> {
        let width = table.columns().len();
        let mut names: Vec<_> = table.columns().iter().map(|name| name.replace('\0', "")).collect();
        names.push("id".to_owned());
        names.extend(
            keys.iter().map(|&(at, _)| format!("{}_as_number", names[at])).collect::<Vec<_>>(),
        );
        let names: Vec<_> = unique_names(&names).iter().map(|name| quoted(name)).collect();
        let mut loaded =
            Loaded { id: names[width].clone(), columns: names[..width].to_vec(), keys: Vec::new() };
        let mut definitions = loaded.columns.clone();
        definitions.push(format!("{} INTEGER PRIMARY KEY", loaded.id));
        for (&(at, rule), spare) in keys.iter().zip(&names[width + 1..]) {
            let mut key = &names[at];
            if rule.numeric && table.column(at).has(Type::Text) {
                // A cast alone would make 0 of text that is no number.
                let cast = format!("CAST({key} AS NUMERIC)");
                let value = format!("CASE WHEN {cast} = {key} THEN {cast} ELSE {key} END");
                definitions.push(format!("{spare} AS ({value}) STORED"));
                self.casts.push(format!("-- {name}.{spare} is {value}\n"));
                key = spare;
            }
            loaded
                .keys
                .push(format!("{key}{}", if rule.ignore_case { " COLLATE CASELESS" } else { "" }));
        }
        self.db.execute_batch(&format!("CREATE TABLE {name} ({})", definitions.join(", ")))?;
        let holes = "?, ".repeat(width);
        let mut insert = self.db.prepare(&format!("INSERT INTO {name} VALUES ({holes}?)"))?;
        for row in 0..table.len() {
            let values = (0..width).map(|column| table.value(row, column));
            insert.execute(params_from_iter(
                values.chain([Value::Integer(row as i64)]).map(Value::to_sqlite),
            ))?;
        }
        Ok(loaded)
    }

    pub(super) fn create_index(&self) -> Result<(), Error> {
        Ok(self.db.execute_batch(self.create_index.as_deref().unwrap_or_default())?)
    }

    pub(super) fn sql(&self) -> String {
        self.casts.concat() + &self.query
    }

    /// What `EXPLAIN QUERY PLAN` says, a step to a line.
    pub(super) fn plan(&self) -> Result<String, Error> {
        let mut explain = self.db.prepare(&format!("EXPLAIN QUERY PLAN {}", self.query))?;
        let steps = explain.query_map([], |row| Ok(format!("  {}", row.get::<_, String>(3)?)))?;
        Ok(steps.collect::<Result<Vec<_>, _>>()?.join("\n"))
    }

    pub(super) fn run(&self, sink: &mut dyn RowSink) -> Result<(), Error> {
        let mut statement = self.db.prepare(&self.query)?;
        sink.start(&self.names.iter().map(String::as_str).collect::<Vec<_>>())?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let mut values = Vec::with_capacity(self.names.len());
            for column in 0..self.names.len() {
                values.push(Value::from_sqlite(row.get_ref(column)?));
            }
            if sink.row(&values)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// A lateral join's items, each with its left row and its spelling in the result.
fn items_table(items: &Items, rule: Rule) -> Table {
    let (mut owners, mut spellings) = (ColumnBuilder::default(), ColumnBuilder::default());
    for (row, list) in items.lists.iter().enumerate() {
        for item in list.clone() {
            let mut json = Vec::new();
            items.write_item(rule, item, &mut json);
            owners.push(Value::Integer(row as i64));
            spellings.push(Value::Text(&String::from_utf8_lossy(&json)));
        }
    }
    let names = ["owner", "item", "json"].map(String::from).to_vec();
    let columns = vec![owners.finish(), items.values.clone(), spellings.finish()];
    Table::from_columns(names, columns, items.len())
}
