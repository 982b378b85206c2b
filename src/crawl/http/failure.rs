//! Says why a request failed, in words that hold no address and no secret.

use std::error::Error;
use std::io;
use std::time::Duration;

use super::guard::{PrivateAddress, UnknownHost};
use super::tls;
use crate::resource::{ErrorKind, Failure};

/// Names a failed request by its innermost cause.
pub(super) fn explain(error: &reqwest::Error, timeout: Duration) -> Failure {
    if error.is_timeout() {
        let cause = format!("no whole answer within {} s; see --timeout", timeout.as_secs_f64());
        return Failure::new(ErrorKind::Timeout, cause);
    }
    let Some(cause) = causes(error).last() else {
        return Failure::new(ErrorKind::Network, "the request could not be sent");
    };
    if let Some(tls_error) = cause.downcast_ref::<rustls::Error>() {
        tls::explain(tls_error)
    } else if cause.is::<PrivateAddress>() {
        Failure::new(ErrorKind::Private, cause)
    } else if cause.is::<UnknownHost>() {
        Failure::new(ErrorKind::Dns, cause)
    } else if error.is_connect() {
        Failure::new(ErrorKind::Connect, format!("cannot connect: {cause}"))
    } else {
        Failure::new(ErrorKind::Network, cause)
    }
}

/// Whether the server closed the connection, as opposed to breaking it.
pub(super) fn is_end_of_stream(error: &reqwest::Error) -> bool {
    let mut io_errors = causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>());
    io_errors.any(|it| it.kind() == io::ErrorKind::UnexpectedEof)
}

/// From the outermost to the innermost.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| {
        // `io::Error::source` skips the error that it wraps.
        let wrapped = cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
        wrapped.map(|it| it as _).or(cause.source())
    })
}
