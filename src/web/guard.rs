//! Who may see the page, and who may write through it.
//!
//! The token is the first part of the path, and every link is relative, so no page holds it. It is not a
//! cookie, because a browser sends those to every port of a host.
//!
//! A request's `Host` and `Origin` must be ours. An address that writes takes only a posted form that has an `Origin`.

use std::sync::Mutex;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{ALLOW, CONTENT_TYPE, HOST, HeaderName, ORIGIN};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

use self::TurnedAway::Refused;
use super::visit::Fields;
use super::{corrections, marking};
use crate::lock::hold;

/// On every response, refusals included.
pub const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    // A browser would look up the hosts of a conversation's links before any is clicked.
    ("x-dns-prefetch-control", "off"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// Room for the longest fields that our forms allow, in any script, once they are percent-encoded.
const MAX_FORM_BYTES: usize = 16 * 1024;
const FORM_TYPE: &str = "application/x-www-form-urlencoded";

const NO_TOKEN: TurnedAway = Refused(
    StatusCode::FORBIDDEN,
    "Open the whole address that `office-recorder ui` printed. It is new at every start.\n",
);

pub struct Guard {
    port: u16,
    token: String,
    /// Leads to the token, once.
    ticket: Mutex<Option<String>>,
}

pub struct Admitted {
    /// The path after the token.
    pub name: String,
    /// From the address of a view, or from the body of a correction.
    pub fields: Fields,
}

#[derive(Debug, PartialEq)]
pub enum TurnedAway {
    Refused(StatusCode, &'static str),
    /// It holds the methods that the address takes.
    WrongMethod(&'static str),
    /// Allowed in, but at this path.
    Moved(String),
}

impl Guard {
    pub fn new(port: u16) -> Self {
        Self { port, token: secret(), ticket: Mutex::default() }
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// The address to hand to a browser, whose command line every user of the machine can read.
    pub fn one_time_address(&self) -> String {
        let mut ticket = hold(&self.ticket);
        format!("http://127.0.0.1:{}/{}", self.port, ticket.insert(secret()))
    }

    pub async fn admit(&self, request: Request) -> Result<Admitted, TurnedAway> {
        let (head, body) = request.into_parts();
        let name = self.name_behind_token(&head)?;
        let fields = if corrections::ADDRESSES.contains(&&*name) || name == marking::ADDRESS {
            posted_form(&head, body).await?
        } else if matches!(head.method, Method::GET | Method::HEAD) {
            parse_fields(head.uri.query().unwrap_or_default().as_bytes())
        } else {
            return Err(TurnedAway::WrongMethod("GET, HEAD"));
        };
        Ok(Admitted { name, fields })
    }

    fn name_behind_token(&self, request: &Parts) -> Result<String, TurnedAway> {
        if !self.is_local(request) {
            return Err(Refused(
                StatusCode::FORBIDDEN,
                "This page answers only at its own address on 127.0.0.1.\n",
            ));
        }
        let path = request.uri.path().strip_prefix('/').unwrap_or_default();
        match path.split_once('/') {
            Some((token, name)) if is_same_secret(token, &self.token) => Ok(name.to_owned()),
            None if is_same_secret(path, &self.token) || self.redeem(path) => {
                Err(TurnedAway::Moved(format!("/{}/", self.token)))
            }
            _ => Err(NO_TOKEN),
        }
    }

    /// A site can point its own name at 127.0.0.1, but the browser then sends that name.
    fn is_local(&self, request: &Parts) -> bool {
        let is_ours = |authority: &str| {
            let (name, port) = authority.split_once(':').unwrap_or((authority, "80"));
            (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse() == Ok(self.port)
        };
        request.headers.contains_key(HOST)
            && values(request, HOST).all(is_ours)
            && request.uri.authority().is_none_or(|authority| is_ours(authority.as_str()))
            && values(request, ORIGIN).all(|origin| origin.strip_prefix("http://").is_some_and(is_ours))
    }

    fn redeem(&self, given: &str) -> bool {
        let mut ticket = hold(&self.ticket);
        ticket.take_if(|ticket| is_same_secret(given, ticket)).is_some()
    }
}

/// The request is known to be local, so an `Origin` that is there is ours. Writing also demands that it
/// be there.
async fn posted_form(request: &Parts, body: Body) -> Result<Fields, TurnedAway> {
    if request.method != Method::POST {
        return Err(TurnedAway::WrongMethod("POST"));
    }
    if !request.headers.contains_key(ORIGIN) {
        return Err(Refused(StatusCode::FORBIDDEN, "Only the page's own forms may write.\n"));
    }
    if !values(request, CONTENT_TYPE).any(|media_type| media_type.starts_with(FORM_TYPE)) {
        return Err(Refused(StatusCode::UNSUPPORTED_MEDIA_TYPE, "This address takes only a form.\n"));
    }
    let too_large =
        Refused(StatusCode::PAYLOAD_TOO_LARGE, "The form is too large; shorten the description.\n");
    Ok(parse_fields(&axum::body::to_bytes(body, MAX_FORM_BYTES).await.or(Err(too_large))?))
}

/// Blank values are left out, since a form sends its empty fields too. The timesheet's form has a list for each of
/// its groupings, and those make one value, as `--by` takes it.
fn parse_fields(encoded: &[u8]) -> Fields {
    let mut fields = Fields::new();
    for (name, value) in form_urlencoded::parse(encoded).filter(|(_, value)| !value.trim().is_empty()) {
        let value = match fields.get(&*name) {
            Some(earlier) if name == "by" => format!("{earlier},{value}"),
            _ => value.into_owned(),
        };
        fields.insert(name.into_owned(), value);
    }
    fields
}

fn values(request: &Parts, name: HeaderName) -> impl Iterator<Item = &str> {
    request.headers.get_all(name).iter().map(|value| value.to_str().unwrap_or("?"))
}

impl IntoResponse for TurnedAway {
    fn into_response(self) -> Response {
        match self {
            Self::Refused(status, reason) => (status, reason).into_response(),
            Self::WrongMethod(allowed) => {
                let reason = format!("This address takes only {allowed}.\n");
                (StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, allowed)], reason).into_response()
            }
            Self::Moved(path) => Redirect::to(&path).into_response(),
        }
    }
}

/// 122 bits from the system's generator.
fn secret() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// Takes as long wherever the two differ.
fn is_same_secret(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visit(guard: &Guard, address: &str) -> Result<String, TurnedAway> {
        let request = axum::http::Request::get(address).header(HOST, "127.0.0.1:7000").body(()).unwrap();
        guard.name_behind_token(&request.into_parts().0)
    }

    #[test]
    fn the_browsers_address_works_once_and_holds_no_token() {
        let guard = Guard::new(7000);
        let address = guard.one_time_address();
        assert!(!address.contains(&guard.token));
        assert_eq!(visit(&guard, &format!("{address}/day")), Err(NO_TOKEN));
        assert_eq!(visit(&guard, &address), Err(TurnedAway::Moved(format!("/{}/", guard.token))));
        assert_eq!(visit(&guard, &address), Err(NO_TOKEN));
        assert_eq!(visit(&guard, &(guard.address() + "day")).as_deref(), Ok("day"));
    }
}
