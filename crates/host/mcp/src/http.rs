//! Streamable HTTP, for those who have a token.

use crate::handler::Handler;
use crate::serve::{Outcome, Shared};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use montane_remote::access::{Tokens, is_exposed};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};

type Service = StreamableHttpService<Handler, LocalSessionManager>;

fn service(shared: Arc<Shared>, address: SocketAddr) -> Service {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = shared.config.idle_timeout;
    // A web page that the user visits can reach loopback too. Without a token, only these two headers give it away.
    let mut config = StreamableHttpServerConfig::default();
    config = match shared.config.tokens.is_empty() {
        true => {
            config.with_allowed_hosts(["localhost".to_owned(), address.ip().to_string()]).enforce_origin_validation()
        }
        false => config.disable_allowed_hosts(),
    };
    StreamableHttpService::new(move || Ok(Handler::new(shared.clone())), Arc::new(sessions), config)
}

async fn converse(socket: TcpStream, service: Service, tokens: Arc<Tokens>) {
    let respond = async |request: Request<Incoming>| {
        if tokens.admit(request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok())) {
            let is_delete = request.method() == Method::DELETE;
            let mut response = service.handle(request).await;
            // The official Python client warns of any other status for the end of a session.
            if is_delete && response.status() == StatusCode::ACCEPTED {
                *response.status_mut() = StatusCode::NO_CONTENT;
            }
            return Ok(response);
        }
        let refusal = Response::builder().status(StatusCode::UNAUTHORIZED).header(WWW_AUTHENTICATE, "Bearer");
        refusal.body(Full::from("the bearer token is missing or wrong").boxed())
    };
    _ = socket.set_nodelay(true);
    // With a timer, a connection that sends no request is closed.
    let mut connection = http1::Builder::new();
    _ = connection.timer(TokioTimer::new()).serve_connection(TokioIo::new(socket), service_fn(respond)).await;
}

pub async fn listen(shared: Arc<Shared>, address: SocketAddr, tokens: Tokens) -> Outcome<()> {
    let listener = TcpListener::bind(address).await.map_err(|error| format!("cannot listen on {address}: {error}"))?;
    let address = listener.local_addr()?;
    eprintln!("{}", json!({ "event": "listening", "address": address, "url": format!("http://{address}/mcp") }));
    if is_exposed(address) {
        eprintln!("montane mcp: tokens and code cross the network in the clear, unless a proxy adds TLS");
    }
    let (service, tokens) = (service(shared, address), Arc::new(tokens));
    loop {
        match listener.accept().await {
            Ok((socket, _)) => _ = tokio::spawn(converse(socket, service.clone(), tokens.clone())),
            // The cause is likely to last a while, as with too many open files.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}
