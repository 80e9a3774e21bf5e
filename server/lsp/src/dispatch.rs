//! Starts each message's handler as it arrives. A panic costs that message, and the server goes on.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tower_lsp_server::LspService;
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use crate::server::Backend;
use crate::wire;

/// Runs a handler up to its first wait, so that messages take effect in their order.
pub fn start(service: &mut LspService<Backend>, request: Request) {
    let mut handling = handle(service, request).map(|response| response.iter().for_each(wire::send));
    if (&mut handling).now_or_never().is_none() {
        tokio::spawn(handling);
    }
}

fn handle(service: &mut LspService<Backend>, mut request: Request) -> BoxFuture<'static, Option<Response>> {
    let id = request.id().cloned();
    // Some clients give it `{}` for no parameters, which tower-lsp would refuse.
    if let Some(id) = id.clone().filter(|_| request.method() == "shutdown") {
        request = Request::build("shutdown").id(id).finish();
    }
    let message = format!("medrule failed on {}, which is a bug in medrule", request.method()).into();
    let respond = |outcome| match outcome {
        Ok(Ok(Some(response))) => Some(response),
        // tower-lsp leaves an unknown `$/` request unanswered.
        Ok(_) => Some(Response::from_error(id?, Error::method_not_found())),
        Err(_panic) => Some(Response::from_error(id?, Error { message, ..Error::internal_error() })),
    };
    AssertUnwindSafe(service.call(request)).catch_unwind().map(respond).boxed()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;
    use tower_lsp_server::jsonrpc::{ErrorCode, Result};

    use super::*;
    use crate::session::Shared;

    #[test]
    fn a_panic_that_holds_the_session_costs_one_request() {
        let shared = Arc::new(Shared::default());
        let held = shared.clone();
        let fail = move |_: &Backend| {
            let held = held.clone();
            async move {
                let session = held.session();
                assert!(session.is_shut_down, "a panic on purpose");
                Result::Ok(())
            }
        };
        let (mut service, _socket) =
            LspService::build(|client| Backend::new(client, shared)).custom_method("fail", fail).finish();
        let mut ask = |request: Request| handle(&mut service, request).now_or_never().unwrap().unwrap();

        assert!(ask(Request::build("initialize").id(1).params(json!({"capabilities": {}})).finish()).is_ok());
        assert_eq!(ask(Request::build("fail").id(2).finish()).error().unwrap().code, ErrorCode::InternalError);
        assert!(ask(Request::build("shutdown").id(3).finish()).is_ok());
    }
}
