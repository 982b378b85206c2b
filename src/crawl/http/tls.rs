//! Which certificates are trusted: the system's, those of `--ca-cert`, and with `--insecure` any
//! that a source presents.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, OtherError, RootCertStore,
    SignatureScheme,
};
use url::Url;

use crate::resource::{ErrorKind, Failure};
use crate::{Error, untrusted};

/// The DER bytes of the identifier of a subject's common name.
const COMMON_NAME: [u8; 5] = [0x06, 0x03, 0x55, 0x04, 0x03];

/// Why a certificate is not trusted, where the verifier's own words would not name the remedy.
#[derive(Debug, thiserror::Error)]
enum Untrusted {
    #[error("the certificate is self-signed")]
    SelfSigned,
    #[error("the certificate is not X.509 version 3; make it again with a subjectAltName")]
    OldVersion,
    #[error(
        "the certificate chain is incomplete: the server sends no intermediate certificate, and \
         the issuer is not a trusted root"
    )]
    NoIntermediate,
    #[error("the certificate chain leads to no trusted root: it is incomplete, or a private CA's")]
    UnknownRoot,
}

/// Many times a system's whole bundle of certificates.
const MAX_PEM_BYTES: u64 = 16_000_000;

/// Reads the files of `--ca-cert`.
pub(super) fn read_certificates(paths: &[PathBuf]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let mut all = Vec::new();
    for path in paths {
        let fail = |problem: &str| Error::option(format!("--ca-cert {}", path.display()), problem);
        let pem = File::open(path).and_then(|file| untrusted::read_stream(file, MAX_PEM_BYTES));
        let pem = pem.map_err(|error| fail(&error.to_string()))?;
        let found = CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>().ok();
        let found = found.filter(|found| !found.is_empty());
        let found = found.ok_or_else(|| fail("it holds no certificate; give a PEM file"))?;
        if found.iter().any(|certificate| subject(certificate).is_none()) {
            return Err(fail("a certificate is malformed; give a PEM file of X.509 certificates"));
        }
        all.extend(found);
    }
    Ok(all)
}

/// Trusts `own` besides the system's certificates, and anything from the hosts of `unverified`.
pub(super) fn config(
    own: &[CertificateDer<'static>],
    unverified: &[Url],
) -> Result<ClientConfig, Error> {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but its rival is a far larger C build"
    )]
    let built_in = || Arc::new(crypto::ring::default_provider());
    let provider = CryptoProvider::get_default().cloned().unwrap_or_else(built_in);
    let name = |url: &Url| url.host_str()?.trim_matches(['[', ']']).to_owned().try_into().ok();
    let verifier = Verifier {
        own: own.to_vec(),
        unverified: unverified.iter().filter_map(name).collect(),
        provider: provider.clone(),
        platform: OnceLock::new(),
    };
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| Error::source("TLS", error.to_string()))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}

/// A TLS error in a site owner's words.
pub(super) fn explain(error: &rustls::Error) -> Failure {
    use rustls::Error::{InvalidCertificate, InvalidMessage};
    let (kind, cause) = match error {
        InvalidCertificate(CertificateError::Other(OtherError(cause)))
            if cause.is::<Untrusted>() =>
        {
            (ErrorKind::Certificate, cause.to_string())
        }
        InvalidCertificate(_) => (ErrorKind::Certificate, error.to_string()),
        InvalidMessage(rustls::InvalidMessage::InvalidContentType) => {
            (ErrorKind::Tls, "the server does not speak it on this port; try http://".to_owned())
        }
        _ => (ErrorKind::Tls, error.to_string()),
    };
    Failure::new(kind, format!("TLS failed: {cause}"))
}

#[derive(Debug)]
struct Verifier {
    own: Vec<CertificateDer<'static>>,
    unverified: Vec<ServerName<'static>>,
    provider: Arc<CryptoProvider>,
    /// Loaded at first use. `None` on a system without certificates, such as a bare container.
    platform: OnceLock<Option<rustls_platform_verifier::Verifier>>,
}

impl Verifier {
    /// Whether to take a handshake's signature on trust. A version 1 certificate never passes
    /// verification, so one that gets this far was let in by `--insecure`.
    fn skips_signature(&self, certificate: &CertificateDer<'_>) -> bool {
        !self.unverified.is_empty() && is_version_1(certificate)
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        use CertificateError::*;
        if self.unverified.contains(name) {
            return Ok(ServerCertVerified::assertion());
        }
        let platform = self.platform.get_or_init(|| {
            let (own, provider) = (self.own.clone(), self.provider.clone());
            rustls_platform_verifier::Verifier::new_with_extra_roots(own, provider).ok()
        });
        let verdict = platform.as_ref().map_or(Err(UnknownIssuer.into()), |platform| {
            platform.verify_server_cert(certificate, intermediates, name, ocsp_response, now)
        });
        let Err(rustls::Error::InvalidCertificate(problem)) = &verdict else { return verdict };
        let untrusted = match problem {
            Other(_) if is_version_1(certificate) => Untrusted::OldVersion,
            // `openssl req -x509` marks its certificate as a CA's, which no server may present,
            // and names the host in the subject only. Dates are checked before either.
            Other(_) | UnknownIssuer | NotValidForName | NotValidForNameContext { .. }
                if self.own.contains(certificate) =>
            {
                return verify_name(certificate, name);
            }
            Other(_) | UnknownIssuer if is_self_signed(certificate) => Untrusted::SelfSigned,
            UnknownIssuer if intermediates.is_empty() => Untrusted::NoIntermediate,
            UnknownIssuer => Untrusted::UnknownRoot,
            _ => return verdict,
        };
        Err(Other(OtherError(Arc::new(untrusted))).into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.skips_signature(certificate) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.skips_signature(certificate) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

/// Checks that a certificate which the user gave is for this host, by an alternative name or, if
/// it has none, by its common name.
fn verify_name(
    certificate: &CertificateDer<'_>,
    name: &ServerName<'_>,
) -> Result<ServerCertVerified, rustls::Error> {
    let verdict = rustls::client::verify_server_name(&certificate.try_into()?, name);
    match &verdict {
        Err(rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext {
            presented,
            ..
        })) if presented.is_empty()
            && common_name(certificate)
                .is_some_and(|it| it.eq_ignore_ascii_case(name.to_str().as_bytes())) => {}
        _ => verdict?,
    }
    Ok(ServerCertVerified::assertion())
}

/// The DER bytes of a certificate's subject; `None` if it is malformed.
fn subject(certificate: &CertificateDer<'_>) -> Option<Vec<u8>> {
    let mut store = RootCertStore::empty();
    store.add(certificate.clone()).ok()?;
    Some(store.roots.first()?.subject.to_vec())
}

/// rustls reads version 1 certificates as roots only.
fn is_version_1(certificate: &CertificateDer<'_>) -> bool {
    ParsedCertificate::try_from(certificate).is_err() && subject(certificate).is_some()
}

fn common_name(certificate: &CertificateDer<'_>) -> Option<Vec<u8>> {
    let subject = subject(certificate)?;
    let after = &subject[memmem::find(&subject, &COMMON_NAME)? + COMMON_NAME.len()..];
    let [_string_type, length, text @ ..] = after else { return None };
    text.get(..usize::from(*length)).map(<[u8]>::to_vec)
}

/// Whether the subject stands in the certificate a second time, as its issuer. This only chooses
/// the words of an error.
fn is_self_signed(certificate: &CertificateDer<'_>) -> bool {
    let subject = subject(certificate).filter(|subject| !subject.is_empty());
    subject.is_some_and(|subject| memmem::find_iter(certificate, &subject).count() > 1)
}
