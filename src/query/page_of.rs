//! The SQL function `page_of`. A function cannot query the connection that calls it, so the crawl's
//! addresses are loaded just before a statement that calls it runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::AuthAction;
use rusqlite::types::ValueRef;

use super::page_name::AddressIndex;

const NAME: &str = "page_of";

/// What one connection's `page_of` answers from. Clones share it.
#[derive(Clone, Default)]
pub(super) struct PageOf(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_called: bool,
    /// With SQLite's `data_version`, which changes when another connection commits.
    index: Option<(AddressIndex, i64)>,
}

impl PageOf {
    pub(super) fn register(connection: &Connection) -> rusqlite::Result<Self> {
        let page_of = Self::default();
        let shared = page_of.clone();
        // Not deterministic, since its results change with the crawl: no index may store them.
        connection.create_scalar_function(NAME, 1, FunctionFlags::SQLITE_UTF8, move |call| {
            let ValueRef::Text(address) = call.get_raw(0) else { return Ok(None) };
            let (state, address) = (shared.state(), String::from_utf8_lossy(address));
            Ok(state.index.as_ref().and_then(|(index, _)| index.page_of(&address)))
        })?;
        Ok(page_of)
    }

    /// To be told of each action that SQLite asks its authorizer about.
    pub(super) fn watch(&self, action: &AuthAction<'_>) {
        if matches!(action, AuthAction::Function { function_name } if *function_name == NAME) {
            self.state().is_called = true;
        }
    }

    /// Whether a statement that was compiled since this was last asked calls the function.
    pub(super) fn was_called(&self) -> bool {
        std::mem::take(&mut self.state().is_called)
    }

    pub(super) fn load(&self, connection: &Connection) -> rusqlite::Result<()> {
        let version = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
        if self.state().index.as_ref().is_none_or(|(_, loaded)| *loaded != version) {
            let index = AddressIndex::load(connection)?;
            self.state().index = Some((index, version));
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
