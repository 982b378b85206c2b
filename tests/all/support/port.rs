//! A loopback port on which nothing listens, and which no parallel test can be given.

use std::net::{SocketAddr, TcpListener, TcpStream};

/// Refuses connections until a server that is told its number listens on it.
///
/// Closing a listener is not enough, since the system may hand its port to the next one that asks.
/// An open connection on the port prevents that.
pub(crate) struct ReservedPort {
    pub(crate) address: SocketAddr,
    _connection: [TcpStream; 2],
}

impl ReservedPort {
    pub(crate) fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let client = TcpStream::connect(address).unwrap();
        let (accepted, _) = listener.accept().unwrap();
        Self { address, _connection: [client, accepted] }
    }
}
